import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { root } from '../../scripts/shell.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { runToEnd } from './programs.mjs';

const DIGEST_DEMO = 'examples/weekly-digest/demo/run.mjs';

function assertDigestReport(stdout) {
  for (const line of [
    /digest for customer_0043 +retry \(TimeoutError\), then .*completed\n/,
    /malformed JSON +dead-lettered \(MALFORMED_JSON\)\n/,
    /oversized retrieval trace +dead-lettered \(MESSAGE_TOO_LARGE\)\n/,
    /version from the future +dead-lettered \(UNSUPPORTED_VERSION\)\n/,
    /customer_0042 +1\n +customer_0043 +1\n +customer_0044 +1\n +customer_0045 \(inactive\) +0\n/,
    /#\d +MESSAGE_TOO_LARGE +320\d{3} bytes/,
  ]) {
    assert.match(stdout, line);
  }
  const count = (pattern) => stdout.match(pattern).length;
  assert.deepEqual([/completed$/gm, /duplicate$/gm, /^ +#\d/gm].map(count), [3, 1, 3]);
}

test('the boundary is shown with nothing installed', async (t) => {
  const clone = mkdtempSync(join(tmpdir(), 'queue-contract-clone-'));
  t.after(() => rmSync(clone, { recursive: true }));
  for (const path of ['package.json', 'pkg', 'examples']) {
    cpSync(join(root, path), join(clone, path), { recursive: true });
  }
  const { stdout } = await runToEnd(['examples/boundary.mjs'], {}, clone);
  assert.match(stdout, /ok: digest-2026-08-10-customer-0042/);
  assert.deepEqual(stdout.match(/[A-Z_]{9,}(?=:)/g), [
    ...['SCHEMA_VIOLATION', 'UNSUPPORTED_VALUE', 'MESSAGE_TOO_LARGE'],
    ...['MALFORMED_JSON', 'SCHEMA_VIOLATION', 'UNSUPPORTED_VERSION'],
  ]);
});

test('the digest runs with no server', async () => {
  const { stdout, stderr } = await runToEnd([DIGEST_DEMO]);
  assertDigestReport(stdout);
  assert.equal(stderr, '');
});

const skip = skipWithoutPostgres || skipWithoutRedis;
test('the digest runs on PostgreSQL and BullMQ, and leaves nothing there', { skip }, async (t) => {
  const postgres = await startPostgres();
  t.after(() => postgres.stop());
  const redis = await startRedis();
  const client = new Redis(redis.connection);
  t.after(() => client.quit().then(redis.stop));

  // Not even a URL that names a schema puts the demo's tables there.
  const database = `${postgres.url}?options=-c%20search_path%3Dpublic`;
  const urls = ['--database', database, '--redis', `redis://127.0.0.1:${redis.port}`];
  const { stdout } = await runToEnd([DIGEST_DEMO, ...urls]);
  assert.match(stdout, /on PostgreSQL and BullMQ/);
  assertDigestReport(stdout);
  assert.deepEqual((await postgres.pool().query('SELECT * FROM pg_stat_user_tables')).rows, []);
  assert.deepEqual(await client.keys('*'), []);
});

test('the digest asks for both servers or neither', async () => {
  for (const flag of ['--redis', '--databse']) {
    await assert.rejects(runToEnd([DIGEST_DEMO, flag, 'x']), { code: 2, stderr: /Give both/ });
  }
});

test('the reminders run with no server', async () => {
  const { stdout, stderr } = await runToEnd(['examples/reminders/demo/run.mjs']);
  assert.equal(
    stdout
      .match(/^ +\d{3}/gm)
      .map(Number)
      .join(),
    '202,202,202,202,202,401,400,422',
  );
  assert.match(stdout, /deferred RATE_LIMITED/);
  assert.match(stdout, /event_4 +dead-lettered TEMPLATE_GONE.*restored.*event_4 +completed/s);
  assert.equal(stdout.match(/'mail_\d'/g).length, 4);
  assert.equal(stderr, '');
});
