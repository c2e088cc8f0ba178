// The Python and Go examples, against the Node services on real brokers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Queue } from 'bullmq';
import { userReminder, weeklyDigest } from 'queue-contract';
import { startProvider } from '../../examples/reminders/demo/local-provider.mjs';
import { addRecords, event, postWebhook } from '../../examples/reminders/demo/sample-data.mjs';
import { startInbox } from '../../examples/weekly-digest/demo/inbox.mjs';
import { addCustomers, WEEK } from '../../examples/weekly-digest/demo/sample-data.mjs';
import { goEnvironment, python } from '../../scripts/bindings.mjs';
import { root } from '../../scripts/shell.mjs';
import { skipWithoutRabbitmq, startRabbitmq } from '../support/rabbitmq.mjs';
import { until } from '../support/until.mjs';
import { runToEnd, startProgram } from './programs.mjs';
import { setUp, skip } from './service-setup.mjs';

const FOLDER = join(root, 'examples/other-languages');

test("the contract files are the Node services' own", () => {
  for (const contract of [weeklyDigest, userReminder]) {
    const file = readFileSync(join(FOLDER, `contracts/${contract.name}.json`));
    assert.deepEqual(JSON.parse(file), JSON.parse(JSON.stringify(contract)));
  }
});

test('Python publishes a week twice, and Node mails each digest once', { skip }, async (t) => {
  const inbox = await startInbox();
  t.after(inbox.stop);
  const { db, env, start, completed } = await setUp(t, 'weekly-digest', { SMTP_URL: inbox.url });
  await addCustomers(db);
  const worker = start('work');
  for (const _ of [1, 2]) await runToEnd(['publish_digests.py', WEEK], env, FOLDER, python());
  const duplicates = () => worker.audit().filter((line) => line.event === 'duplicate');
  await until(async () => (await completed()) === 3 && duplicates().length === 3);
  assert.equal(inbox.mails.length, 3);
  assert.match(inbox.mails.find(({ to }) => to.startsWith('north')).source, /Sent invoice 17/);
});

test("Python works on Node's reminders, and does not retry a bad one", { skip }, async (t) => {
  const { env, start } = await setUp(t, 'reminders', { WEBHOOK_SECRET: 'secret', PORT: '0' });
  const [, port] = await start('serve').says(/port (\d+)/);
  const worker = startProgram(t, [join(FOLDER, 'work_reminders.py')], env, python());
  await postWebhook(`http://127.0.0.1:${port}`, 'secret', event('e1'));
  await until(() => worker.stdout === 'Reminding user_7 of renewal\n');

  const queue = new Queue('reminders', { connection: { url: env.REDIS_URL } });
  await queue.add('reminders', { user_id: 7 }, { attempts: 5 });
  const [failed] = await until(() => queue.getFailed().then((jobs) => jobs.length > 0 && jobs));
  await queue.close();
  assert.match(failed.failedReason, /SCHEMA_VIOLATION: userReminder: /);
  assert.equal(failed.attemptsMade, 1);
  assert.equal(await worker.stop('SIGTERM'), 0);
});

test('Go publishes to RabbitMQ, and Node sends', {
  skip: skip || skipWithoutRabbitmq,
}, async (t) => {
  const [provider, rabbitmq] = await Promise.all([startProvider(), startRabbitmq()]);
  t.after(() => Promise.all([provider.stop(), rabbitmq.stop()]));
  const settings = { PROVIDER_URL: provider.url, AMQP_URL: `amqp://127.0.0.1:${rabbitmq.port}` };
  const { db, env, store, completed } = await setUp(t, 'reminders', settings);
  await addRecords(db);
  const sender = startProgram(t, [join(FOLDER, 'send-reminders.mjs')], env);
  const publish = (...args) =>
    runToEnd(['run', '.', ...args], { ...goEnvironment(), ...settings }, FOLDER, 'go');
  await publish('e1', 'user_7', 'renewal');
  await assert.rejects(publish('e2', '', 'renewal'), { stderr: /userReminder: \/user_id must/ });
  await until(async () => (await completed()) === 1);
  assert.equal((await db.query('SELECT FROM deliveries')).rowCount, 1);
  assert.deepEqual(await store.deadLetters.list(), []);
  assert.equal(await sender.stop('SIGTERM'), 0);
});
