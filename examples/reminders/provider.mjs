import { RateLimitedError, TerminalError } from 'queue-contract/consumer';

/** Posts a mail to the provider, which sends one mail for each key, and returns its id there. */
export async function sendMail(url, mail, { key, signal }) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'idempotency-key': key },
    body: JSON.stringify(mail),
    signal,
  });
  const reply = await response.text();
  if (response.status === 429) {
    throw new RateLimitedError({ retryAfter: response.headers.get('retry-after') });
  }
  if (response.status === 400) throw new TerminalError('MAIL_REJECTED');
  if (!response.ok) throw new Error(`The mail provider answered ${response.status}.`);
  return JSON.parse(reply).id;
}
