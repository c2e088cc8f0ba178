// A night's mailing with trouble in it, for the console to show. It is run at speed and dated back.
import nodemailer from 'nodemailer';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { createDigestMailer } from '../mailer.mjs';
import { publishWeek } from '../publish-week.mjs';
import { startInbox } from './inbox.mjs';

const WEEK = '2026-08-17';
const HOURS = 8;
const MAILS_AN_HOUR = 15;
const OUTAGE_HOURS = [3, 4];
const UNKNOWN_ADDRESSES = /^shop(112|133|207)@/;
/** The provider takes these as it comes back, and does not answer. */
const UNANSWERED = /^shop17[4-6]@/;
/** This customer's account is closed between the publishing and the mailing. */
export const LEFT_OUT = 'customer_0190';

export async function runNight(system) {
  const { db, store } = system;
  const bodies = await publishForManyCustomers(system);
  await db.query('UPDATE customers SET active = false WHERE id = $1', [LEFT_OUT]);

  let hour = 0;
  const provider = await startProvider(() => OUTAGE_HOURS.includes(hour));
  const smtp = nodemailer.createTransport(`${provider.url}?socketTimeout=2000`);
  // With the usual backoff and breaker, these jobs would outlast the outage and leave nothing to see.
  const hasty = { retry: { maxAttempts: 2, baseMs: 10 }, breaker: false };
  for (; hour < HOURS; hour++) {
    const mailer = createDigestMailer({ db, store, smtp, ...hasty });
    await workThrough(bodies.splice(0, MAILS_AN_HOUR), mailer);
    await dateBack(system, '1 hour');
  }
  await provider.stop();
}

async function publishForManyCustomers({ db, store }) {
  await db.query(
    `INSERT INTO customers (id, name, email)
     SELECT 'customer_0' || n, 'Shop ' || n, 'shop' || n || '@example.com'
     FROM generate_series(100, 96 + $1::integer) n`,
    [HOURS * MAILS_AN_HOUR],
  );
  const transport = memoryTransport();
  await publishWeek({ db, store, transport }, WEEK);
  return transport.messages.map(({ body }) => body);
}

function startProvider(isDown) {
  const reply = (responseCode, text) => Object.assign(new Error(text), { responseCode });
  return startInbox({
    onRcptTo: ({ address }, _, done) =>
      done(UNKNOWN_ADDRESSES.test(address) ? reply(550, 'No such mailbox') : undefined),
    onData(stream, { envelope }, done) {
      stream.resume().on('end', () => {
        if (UNANSWERED.test(envelope.rcptTo[0].address)) return;
        done(isDown() ? reply(451, 'Try again later') : undefined);
      });
    },
  });
}

async function workThrough(bodies, consumer) {
  const queue = memoryTransport();
  for (const body of bodies) queue.inject(body);
  const worker = await memoryWorker(queue, { consumer, concurrency: MAILS_AN_HOUR });
  await queue.drained();
  await worker.stop();
}

/** No application does this. It moves every time in the store's tables. */
async function dateBack({ db, schema }, interval) {
  const { rows } = await db.query(
    `SELECT format('UPDATE %I.%I SET %s', table_schema, table_name,
       string_agg(format('%I = %1$I - %L::interval', column_name, $2::text), ', ')) AS statement
     FROM information_schema.columns
     WHERE table_schema = $1 AND data_type LIKE 'timestamp%' GROUP BY table_schema, table_name`,
    [schema, interval],
  );
  for (const { statement } of rows) await db.query(statement);
}
