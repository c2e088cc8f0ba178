// A mail provider's HTTP API on loopback, which counts what it is sent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * Takes `POST url` with a JSON body that has `to`, and answers `{ id }`.
 *
 * With `deduplicates`, a repeated `Idempotency-Key` gets the first answer and sends nothing.
 * `behave(request)` may spoil a request by returning:
 * - `{ status, retryAfter }`: refuse it, and send nothing;
 * - `{ hang: 'before-sending' | 'after-sending' }`: never answer.
 *
 * `requests` lists every call and `mails` those that left, each as `{ to, key, body }`.
 */
export async function startMailServer({ deduplicates = false, behave = () => undefined } = {}) {
  const requests = [];
  const mails = [];
  const idsByKey = new Map();

  function send(mail) {
    if (deduplicates && idsByKey.has(mail.key)) return idsByKey.get(mail.key);
    const id = `mail_${mails.push(mail)}`;
    if (mail.key !== undefined) idsByKey.set(mail.key, id);
    return id;
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (body === undefined) return response.writeHead(400).end();
    const mail = { to: body.to, key: request.headers['idempotency-key'], body };
    requests.push(mail);
    const { status, retryAfter, hang } = behave(mail) ?? {};
    if (status) {
      const headers = retryAfter === undefined ? {} : { 'retry-after': retryAfter };
      return response.writeHead(status, headers).end();
    }
    if (hang === 'before-sending') return;
    const id = send(mail);
    if (hang === 'after-sending') return;
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ id }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}/send`,
    requests,
    mails,
    countFor: (to) => mails.filter((mail) => mail.to === to).length,
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Calls the server above, and resolves to its Response whatever the status. */
export function postMail(url, mail, { key, signal } = {}) {
  const headers = key === undefined ? {} : { 'idempotency-key': key };
  return fetch(url, { method: 'POST', headers, body: JSON.stringify(mail), signal });
}
