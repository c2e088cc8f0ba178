import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const everyThirdIsRefused = (number) => (number % 3 === 0 ? 429 : 200);

/**
 * A mail provider on loopback, which sends one mail for each key. `statusOf` decides the answer to
 * each request, by its number from 1. With a 504 the mail is still sent.
 */
export async function startProvider(statusOf = everyThirdIsRefused) {
  const mails = new Map();
  const statuses = [];
  const server = createServer(async (request, response) => {
    const mail = await json(request);
    const key = request.headers['idempotency-key'];
    const status = statusOf(statuses.length + 1);
    statuses.push(status);
    if ([200, 504].includes(status) && !mails.has(key)) {
      mails.set(key, { ...mail, id: `mail_${mails.size + 1}` });
    }
    if (status === 200) response.end(JSON.stringify({ id: mails.get(key).id }));
    else response.writeHead(status, { 'retry-after': '1' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    mails,
    statuses,
    stop: () => server.close().closeAllConnections(),
  };
}
