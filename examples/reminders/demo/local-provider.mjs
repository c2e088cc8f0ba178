import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A mail provider on loopback. It sends one mail for each key, and refuses every third request. */
export async function startProvider() {
  const mails = new Map();
  const statuses = [];
  const server = createServer(async (request, response) => {
    const mail = await json(request);
    const key = request.headers['idempotency-key'];
    const status = statuses.length % 3 === 2 ? 429 : 200;
    statuses.push(status);
    if (status === 429) return response.writeHead(429, { 'retry-after': '1' }).end();
    if (!mails.has(key)) mails.set(key, { ...mail, id: `mail_${mails.size + 1}` });
    response.end(JSON.stringify({ id: mails.get(key).id }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, mails, statuses, server };
}
