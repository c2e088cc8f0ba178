// The faults that the demo injects. None of this belongs in an application.
import nodemailer from 'nodemailer';
import { createDigestMailer } from '../mailer.mjs';

/** Enqueues what a producer with no contract might, and returns `[message id, what it is]` pairs. */
export async function addBadMessages({ read, inject }, goodId) {
  const good = await read(goodId);
  const changed = (fields) => JSON.stringify({ ...JSON.parse(good), ...fields });
  const bodies = {
    'duplicate of the first': good,
    'malformed JSON': good.slice(0, 40),
    'oversized retrieval trace': changed({ retrieval_trace: 'passage '.repeat(40_000) }),
    'version from the future': changed({ schema_version: 2 }),
  };
  const added = [];
  for (const [what, body] of Object.entries(bodies)) added.push([await inject(body), what]);
  return added;
}

/** The plan is a row, so that the timeout happens once however many workers there are. */
export async function planStorageTimeout(db, customerId) {
  await db.query('CREATE TABLE planned_timeouts (customer_id text)');
  await db.query('INSERT INTO planned_timeouts VALUES ($1)', [customerId]);
}

/** The application's mailer, with storage that times out as planned, and shorter waits. */
export function flakyMailer({ db, store, smtpUrl, onAudit }) {
  async function get(ref, { subject }) {
    const sql = 'DELETE FROM planned_timeouts WHERE customer_id = $1 RETURNING true';
    const { rows } = await db.query(sql, [subject]);
    if (rows.length > 0) throw new DOMException('Storage did not answer.', 'TimeoutError');
    return store.payloads.get(ref, { subject });
  }
  return createDigestMailer({
    db,
    store: { ...store, payloads: { get } },
    smtp: nodemailer.createTransport(smtpUrl),
    onAudit,
    retry: { baseMs: 500 },
    leaseMs: 10_000,
  });
}
