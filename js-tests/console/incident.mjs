// A day of three consumers with an outage in it, and the address of every kind of page about it.
import { gzipSync } from 'node:zlib';
import { userReminder, weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { memoryStore, memoryTransport } from 'queue-contract/testing';
import { billing } from './setup.mjs';

const MINUTE_MS = 60_000;

/** `scale` is about how many jobs run in twenty minutes. */
export async function incident(scale) {
  const end = Date.now();
  let now;
  const store = memoryStore({ now: () => now ?? Date.now() });
  const bills = billing({ store });
  let isDown = false;
  const mailer = createConsumer({
    name: 'digest-mailer',
    contract: weeklyDigest,
    store,
    breaker: false,
    retry: { maxAttempts: 2, baseMs: 20_000 },
    handler(_, ctx) {
      if (isDown) throw Object.assign(new Error('The provider is unavailable'), { status: 503 });
      return ctx.once('send', () => 'sent', { ifUncertain: 'review' });
    },
  });
  const reminders = createConsumer({
    name: 'reminders',
    contract: userReminder,
    store,
    handler() {},
  });
  let count = 0;
  const digest = (customer = `customer_${String(++count).padStart(4, '0')}`, job_id = 'week-33') =>
    JSON.stringify({ schema_version: 1, job_id, customer_id: customer, digest_ref: 'digest_91af' });

  for (let step = 71; step > 0; step--) {
    now = end - step * 20 * MINUTE_MS;
    isDown = step >= 9 && step <= 12;
    const jobs = Math.ceil(
      scale * (0.75 + 0.35 * Math.sin(step / 9) + 0.08 * Math.sin(step * 2.3)),
    );
    const bodies = Array.from({ length: isDown ? Math.ceil(jobs / 2) : jobs }, () => digest());
    if (step === 10) bodies.push(digest('customer_0042', 'week-34'));
    for (const body of bodies) await mailer.process(body);
    now += MINUTE_MS;
    for (const body of isDown ? bodies.slice(step === 9 ? 2 : 0) : bodies.slice(0, step % 3)) {
      await mailer.process(body);
    }
    await bills.run({ customer: `cus_${step}`, fails: step % 9 === 0 ? 'bug' : undefined });
  }
  const reminder = { reminder_id: 'r', user_id: 'u', template_id: 't', event_id: 'e' };
  await reminders.processValue(reminder);
  const lines = [1200, '750', 50];
  const ids = {
    invalid: await bills.run({ customer: 'cus_7', address: { street: 'Mill Lane 4' }, lines }),
    malformed: await bills.receive('{"customer": "cus_8", "number": 81, cents: 100}'),
    binary: await bills.receive(gzipSync(digest())),
    huge: await bills.run({ trace: 'passage '.repeat(40_000), note: 'pay \u202eto\u0007 me' }),
    uncertain: await bills.run({ customer: 'cus_9', fails: 'timeout' }),
    bug: await bills.run({ customer: 'cus_10', fails: 'bug' }),
  };
  now = undefined;
  const { jobKey } = await store.history({
    consumer: mailer.name,
    key: ['customer_0042', 'week-34'],
  });
  const consumers = {
    ...bills.consumers,
    [mailer.name]: { transport: memoryTransport(), contract: weeklyDigest },
  };
  const pages = {
    overview: '?',
    consumer: '?consumer=digest-mailer&within=7d',
    waiting: '?page=waiting',
    'dead-letters': '?page=dead-letters',
    cause:
      '?page=dead-letters&consumer=digest-mailer&reason=RETRIES_EXHAUSTED&httpStatus=503&without=path,type',
    'dead-letter': `?page=dead-letter&id=${ids.uncertain}`,
    ...Object.fromEntries(
      ['invalid', 'malformed', 'binary', 'huge', 'bug'].map((name) => [
        `body-${name}`,
        `?page=body&id=${ids[name]}`,
      ]),
    ),
    search: '?page=jobs',
    subject: '?page=jobs&q=customer_0042',
    nobody: '?page=jobs&q=customer_x',
    job: `?page=job&key=${jobKey}`,
    'redrive-whose': '?page=redrive',
    redrive: '?page=redrive&consumer=digest-mailer',
    resolve: `?page=resolve&id=${ids.uncertain}`,
    discard: '?page=discard&consumer=billing',
    erase: '?page=erase&subject=customer_0042',
    edit: `?page=edit&id=${ids.invalid}`,
    'not-found': '?page=dead-letter&id=999999',
  };
  return { store, consumers, pages };
}
