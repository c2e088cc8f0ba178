import assert from 'node:assert/strict';
import { test } from 'node:test';
import nodemailer from 'nodemailer';
import { decodeForConsume } from 'queue-contract';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { createTables, eraseCustomer } from '../../examples/weekly-digest/customers.mjs';
import { startInbox } from '../../examples/weekly-digest/demo/inbox.mjs';
import { addCustomers, WEEK } from '../../examples/weekly-digest/demo/sample-data.mjs';
import { createDigestMailer } from '../../examples/weekly-digest/mailer.mjs';
import { publishWeek } from '../../examples/weekly-digest/publish-week.mjs';
import { emptyDatabase } from './empty-database.mjs';

const EVERYONE = ['bolts@example.com', 'north@example.com', 'quiet@example.com'];
const refusal = (responseCode) => Object.assign(new Error('No.'), { responseCode });

async function setUp(t, smtpOptions) {
  const { db, store } = await emptyDatabase();
  await createTables(db);
  await addCustomers(db);
  const inbox = await startInbox(smtpOptions);
  t.after(inbox.stop);
  const transport = memoryTransport();
  const smtp = nodemailer.createTransport(inbox.url);
  const consumer = createDigestMailer({ db, store, smtp, retry: { baseMs: 10 }, leaseMs: 3000 });
  return {
    db,
    store,
    transport,
    consumer,
    inbox,
    smtp,
    publish: (week = WEEK) => publishWeek({ db, store, transport }, week),
    recipients: () => inbox.mails.map(({ to }) => to).sort(),
    reasons: async () => (await store.deadLetters.list()).map(({ reason }) => reason),
    async work() {
      const worker = await memoryWorker(transport, { consumer });
      await transport.drained().finally(worker.stop);
    },
  };
}

/** Every row of every table, with its bytes as text. */
async function everythingStored(db) {
  await db.query("SET bytea_output = 'escape'");
  const tables = await db.query('SELECT relid::regclass::text AS name FROM pg_stat_user_tables');
  const dumps = tables.rows.map(({ name }) => db.query(`SELECT t::text FROM ${name} t`));
  const stored = JSON.stringify((await Promise.all(dumps)).map(({ rows }) => rows));
  await db.query('RESET bytea_output');
  return stored;
}

test("each active customer gets that week's activity, and their text stays text", async (t) => {
  const { transport, inbox, publish, work, recipients } = await setUp(t);
  await publish();
  await work();
  assert.deepEqual(recipients(), EVERYONE);
  assert.doesNotMatch(transport.messages.map(({ body }) => body).join(), /invoice|example\.com/);

  const [north, bolts, quiet] = inbox.mails.map(({ source }) => source.replaceAll('=\r\n', ''));
  assert.match(north, /<ul><li>Sent invoice 17<\/li><li>Was paid for invoice 17<\/li><\/ul>/);
  assert.match(north, /^Message-ID: <digest-2026-08-10-customer_0042@/m);
  assert.match(quiet, /A quiet week/);
  const [, html] = bolts.split('text/html');
  assert.match(html, /Hello Bolts &#38; &#60;Nuts&#62;.*&#60;img src/);
  assert.doesNotMatch(html, /<img|<Nuts/);
});

test('a second run after a crash completes the week, and repeats no mail', async (t) => {
  const { db, store, transport, publish, work, recipients, reasons } = await setUp(t);
  const put = t.mock.method(store.payloads, 'put');
  put.mock.mockImplementationOnce(() => Promise.reject(new Error('crash')), 1);
  await assert.rejects(publish(), /crash/);
  await work();
  assert.deepEqual(recipients(), ['north@example.com']);

  await db.query("INSERT INTO activity VALUES ('customer_0042', '2026-08-11', 'Came in late')");
  await publish();
  await work();
  assert.deepEqual([recipients(), await reasons()], [EVERYONE, []]);
  assert.equal(transport.messages[1].outcomes[0].status, 'duplicate');
});

test('each week is a job of its own, and has one spelling', async (t) => {
  const { inbox, publish, work } = await setUp(t);
  await publish();
  await publish('2026-08-17');
  for (const week of ['2026-08-11', '2026-8-10', '2026-08-10T00:00Z', '2026-02-30', 'x', null]) {
    await assert.rejects(publish(week), /named by its Monday/);
  }
  await work();
  assert.equal(inbox.mails.length, 6);
});

test('erasing a customer whose digest is queued sends nothing, and leaves nothing', async (t) => {
  const { db, store, publish, work, recipients } = await setUp(t);
  const traces = [/customer_0042/, /north@/, /invoice 17/];
  await publish();
  for (const trace of traces) assert.match(await everythingStored(db), trace);
  await eraseCustomer({ db, store }, 'customer_0042');
  await work();
  await publish();
  await work();
  assert.deepEqual(recipients(), ['bolts@example.com', 'quiet@example.com']);
  for (const trace of traces) assert.doesNotMatch(await everythingStored(db), trace);
});

test('a customer who leaves in mid-week gets no mail', async (t) => {
  const { db, publish, work, recipients, reasons } = await setUp(t);
  await publish();
  await db.query("UPDATE customers SET active = id = 'customer_0044'");
  await work();
  assert.deepEqual([recipients(), await reasons()], [['quiet@example.com'], []]);
});

test("a command cannot mail one customer another's digest", async (t) => {
  const { transport, consumer, publish, recipients } = await setUp(t);
  await publish();
  const command = { ...decodeForConsume(transport.messages[0].body), customer_id: 'customer_0044' };
  const { reason } = await consumer.process(JSON.stringify(command));
  assert.deepEqual([reason, recipients()], ['PAYLOAD_WRONG_SUBJECT', []]);
});

test('a busy mail server is tried again, and a rejected address is not', async (t) => {
  const answers = { 'north@example.com': [451, 451], 'quiet@example.com': [550] };
  function onRcptTo({ address }, _session, done) {
    const code = answers[address]?.shift();
    done(code && refusal(code));
  }
  const { publish, work, recipients, reasons } = await setUp(t, { onRcptTo });
  await publish();
  await work();
  assert.deepEqual(recipients(), ['bolts@example.com', 'north@example.com']);
  assert.deepEqual(await reasons(), ['ADDRESS_REJECTED']);
});

test('a customer with no address is a dead letter, until they have one', async (t) => {
  const { db, store, transport, publish, work, recipients, reasons } = await setUp(t);
  const setAddress = (to) => db.query("UPDATE customers SET email = $1 WHERE name ~ 'North'", [to]);
  await setAddress('');
  await publish();
  await work();
  assert.deepEqual(await reasons(), ['ADDRESS_REJECTED']);
  await setAddress('north@example.com');
  await store.deadLetters.redrive({}, { to: transport });
  await work();
  assert.deepEqual(recipients(), EVERYONE);
});

test('a digest whose data expired is sent after a second run and a redrive', async (t) => {
  const { db, store, transport, publish, work, recipients, reasons } = await setUp(t);
  await publish();
  await db.query("UPDATE queue_contract.payloads SET expires_at = now() - interval '1 day'");
  await work();
  await publish();
  await work();
  assert.deepEqual([recipients(), await reasons()], [[], Array(3).fill('PAYLOAD_EXPIRED')]);
  await store.deadLetters.redrive({}, { to: transport });
  await work();
  assert.deepEqual(recipients(), EVERYONE);
});

test('a mail server that is down is tried again', async (t) => {
  const { transport, consumer, inbox, publish } = await setUp(t);
  const [{ messageId }] = await publish();
  await inbox.stop();
  assert.equal((await transport.deliver(messageId, consumer)).status, 'retry');
});

test('a mail that may have left waits for a person, who decides', async (t) => {
  const { store, transport, smtp, publish, work, recipients, reasons } = await setUp(t);
  const sendMail = smtp.sendMail.bind(smtp);
  const lost = () => Promise.reject(new Error('Connection closed unexpectedly'));
  const { mock } = t.mock.method(smtp, 'sendMail');
  mock.mockImplementationOnce((mail) => sendMail(mail).then(lost), 0);
  mock.mockImplementationOnce(lost, 1);
  await publish();
  await work();
  assert.deepEqual(await reasons(), ['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);

  const [arrived, missing] = await store.deadLetters.list();
  await store.deadLetters.resolve(arrived.id, { as: 'sent' });
  await store.deadLetters.resolve(missing.id, { as: 'not-sent' });
  await store.deadLetters.redrive({}, { to: transport });
  await work();
  assert.deepEqual([recipients(), await reasons()], [EVERYONE, []]);
});
