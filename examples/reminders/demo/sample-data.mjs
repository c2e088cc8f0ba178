import { createHmac } from 'node:crypto';

export async function addRecords(db) {
  await db.query(`INSERT INTO users VALUES
    ('user_7', 'North Bakery', 'north@example.com'),
    ('user_8', 'Quiet Books', 'quiet@example.com')`);
  await db.query(`INSERT INTO attachments VALUES ('file_1', 'user_7', 'invoice.txt', 'Total: 12')`);
  await addTemplate(db, 'renewal', 1);
  await addTemplate(db, 'renewal', 2);
}

export async function addTemplate(db, id, version) {
  const values = [id, version, `Your ${id} (v${version})`, `Hello {name}, your ${id} is due.`];
  await db.query('INSERT INTO templates VALUES ($1, $2, $3, $4)', values);
}

/** An event as the webhook's sender writes it. */
export function event(id, reminder) {
  const defaults = { id: `reminder_for_${id}`, user: 'user_7', template: 'renewal' };
  return JSON.stringify({ id, reminder: { ...defaults, ...reminder } });
}

/** Signs and posts a body, and returns the status. */
export async function postWebhook(url, secret, body) {
  const signature = createHmac('sha256', secret).update(body).digest('hex');
  const headers = { 'content-type': 'application/json', 'x-signature': signature };
  const response = await fetch(url, { method: 'POST', headers, body });
  await response.body?.cancel();
  return response.status;
}
