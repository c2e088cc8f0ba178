// Each example's main.mjs, on PostgreSQL and BullMQ, in several processes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { startProvider } from '../../examples/reminders/demo/local-provider.mjs';
import {
  addRecords,
  addTemplate,
  event,
  postWebhook,
} from '../../examples/reminders/demo/sample-data.mjs';
import { startInbox } from '../../examples/weekly-digest/demo/inbox.mjs';
import { root } from '../../scripts/shell.mjs';
import { enter } from '../console/setup.mjs';
import { until } from '../support/until.mjs';
import { runToEnd, startProgram } from './programs.mjs';
import { setUp, skip } from './service-setup.mjs';

test('the digest: a killed publisher, a second run and two workers', { skip }, async (t) => {
  const inbox = await startInbox();
  t.after(inbox.stop);
  const { db, store, run, start, completed } = await setUp(t, 'weekly-digest', {
    SMTP_URL: inbox.url,
  });
  await db.query(`INSERT INTO customers
    SELECT 'customer_' || n, 'Shop', n || '@example.com' FROM generate_series(101, 250) n`);

  // An open transaction holds one customer's payload key, so the publisher stops there.
  const obstacle = await db.connect();
  await obstacle.query(`BEGIN; INSERT INTO queue_contract.payloads (key_hash, expires_at)
    VALUES (sha256('digest-2026-08-10-customer_230'), now())`);
  const publisher = start('publish', '2026-08-10');
  await until(() => publisher.audit().length === 100)
    .then(() => publisher.stop('SIGKILL'))
    .finally(() => obstacle.release(true));

  await run('erase', 'customer_101');
  const workers = [start('work'), start('work')];
  await Promise.all(workers.map((worker) => worker.says(/Waiting/)));
  await until(async () => (await completed()) === 99);
  await run('publish', '2026-08-10');
  const audit = () => workers.flatMap((worker) => worker.audit());
  const repeats = () => audit().filter((line) => line.event === 'duplicate' && !line.reason);
  await until(async () => (await completed()) === 149 && repeats().length === 99);
  assert.deepEqual(await Promise.all(workers.map((worker) => worker.stop('SIGTERM'))), [0, 0]);

  const recipients = new Set(inbox.mails.map(({ to }) => to));
  assert.deepEqual([inbox.mails.length, recipients.size], [149, 149]);
  assert.ok(!recipients.has('101@example.com'));
  assert.ok(workers.every((worker) => worker.audit().length > 0));
  assert.deepEqual(await store.deadLetters.list(), []);
});

test('reminders: a webhook server, two workers and a redrive', { skip }, async (t) => {
  const provider = await startProvider();
  t.after(provider.stop);
  const settings = { PROVIDER_URL: provider.url, WEBHOOK_SECRET: 'secret', PORT: '0' };
  const { db, store, run, start, completed } = await setUp(t, 'reminders', settings);
  await addRecords(db);
  const programs = [start('serve'), start('work'), start('work')];
  const [, port] = await programs[0].says(/port (\d+)/);
  const post = (body) => postWebhook(`http://127.0.0.1:${port}`, 'secret', body);

  for (let number = 0; number < 5; number++) assert.equal(await post(event(`e${number}`)), 202);
  await post(event('e5', { template: 'invoice' }));
  await until(async () => (await store.deadLetters.list()).length === 1);
  await addTemplate(db, 'invoice', 1);
  assert.equal(JSON.parse((await run('redrive')).stdout).redriven.length, 1);
  await until(async () => (await completed()) === 6);

  assert.deepEqual(await Promise.all(programs.map((each) => each.stop('SIGTERM'))), [0, 0, 0]);
  assert.ok(provider.statuses.includes(429));
  assert.equal(provider.statuses.filter((status) => status === 200).length, 6);
  assert.equal((await db.query('SELECT FROM deliveries')).rowCount, 6);
});

test("the runbook's commands find a missing digest, and have it sent", { skip }, async (t) => {
  const inbox = await startInbox();
  t.after(inbox.stop);
  const { db, store, env, run, start, completed } = await setUp(t, 'weekly-digest', {
    SMTP_URL: inbox.url,
  });
  await db.query("INSERT INTO customers VALUES ('customer_0042', 'Shop', 'shop@example.com')");
  await run('publish', '2026-08-10');

  const hangsUp = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  await once(hangsUp, 'listening');
  t.after(() => hangsUp.close());
  const SMTP_URL = `smtp://127.0.0.1:${hangsUp.address().port}`;
  const unlucky = startProgram(t, ['examples/weekly-digest/main.mjs', 'work'], {
    ...env,
    SMTP_URL,
  });
  await until(async () => (await store.deadLetters.list()).length === 1);
  await unlucky.stop('SIGTERM');

  const runbook = readFileSync(join(root, 'docs/guides/runbook.md'), 'utf8');
  const cli = join(root, 'pkg/esm/cli/main.js');
  const folder = join(root, 'examples/weekly-digest');
  const [opening, ...lines] = runbook.match(/(?<=^queue-contract ).*/gm);
  const args = opening.split(' ').map((arg) => arg.replace('=queue', `=${folder}/queue`));
  const served = startProgram(t, [cli, ...args], env);
  const [url] = await until(() => /http:\S+/.exec(served.stdout));
  const { get } = await enter(url);
  assert.match((await get('?page=jobs&q=customer_0042')).text, /Dead-lettered as OUTCOME_UNKNOWN/);
  for (const line of lines) {
    const { stdout } = await runToEnd([cli, ...line.split(' ')], env, folder);
    if (line.startsWith('history')) assert.match(stdout, /OUTCOME_UNKNOWN/);
  }
  start('work');
  await until(async () => (await completed()) === 1);
  assert.equal(inbox.mails.length, 1);
});
