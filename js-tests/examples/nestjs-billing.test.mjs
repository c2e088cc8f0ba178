// The NestJS service before and after adoption, each side against the other's.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { Queue } from 'bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { root } from '../../scripts/shell.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { until } from '../support/until.mjs';
import { runToEnd, startProgram } from './programs.mjs';

const sent = (id, cents) =>
  `Sent ${id} to ada@example.com: ${cents} EUR, due 2026-08-31T00:00:00.000Z`;
const MAILS = [
  sent('inv-1', 1200),
  sent('inv-2', 300),
  sent('inv-3', 400),
  'Summary August: 700',
  ...Array(3).fill('Summary Today: 0'),
  'Voided inv-1: unspecified',
];

describe('the NestJS billing service', { skip: skipWithoutPostgres || skipWithoutRedis }, () => {
  let folder;
  let postgres;
  let store;
  before(async () => {
    // Inside the package, so that its own name resolves, and where git does not look.
    mkdirSync(join(root, 'target'), { recursive: true });
    folder = mkdtempSync(join(root, 'target/nestjs-'));
    await runToEnd([
      'node_modules/typescript/bin/tsc',
      '-p',
      'examples/nestjs-billing',
      '--outDir',
      folder,
    ]);
    postgres = await startPostgres();
    store = postgresStore(postgres.pool());
    await store.migrate();
  });
  after(async () => {
    rmSync(folder, { recursive: true });
    await postgres?.stop();
  });

  async function fillAndDrain(t, producer, worker) {
    const redis = await startRedis();
    const queue = new Queue('billing', { connection: redis.connection });
    const env = { DATABASE_URL: postgres.url, REDIS_URL: `redis://127.0.0.1:${redis.port}` };
    const main = join(folder, 'main.js');
    t.after(() => queue.close().then(redis.stop));
    await runToEnd([main, producer, 'publish'], env);
    const program = startProgram(t, [main, worker, 'work'], env);
    const mails = () => program.stdout.split('\n').slice(0, -1).sort();
    await until(
      async () =>
        program.stderr || (await queue.getJobCountByTypes('completed', 'failed')) === MAILS.length,
    );
    assert.equal(program.stderr, '');
    await until(() => mails().length >= MAILS.length, 10_000);
    assert.deepEqual(mails(), MAILS);
    return { queue, mails };
  }

  it("drains the old producer's queue with the new worker", async (t) => {
    const { queue, mails } = await fillAndDrain(t, 'before', 'after');

    const jobs = await queue.getCompleted();
    const { data } = jobs.find((job) => job.name === 'send-invoice');
    await queue.add('send-invoice', data);
    await queue.add('send-invoice', { ...data, invoiceId: 'inv-4', due: new Date(0) });
    await queue.add('refund-invoice', data);
    await until(async () => (await queue.getFailedCount()) === 2);
    const reasons = (await store.deadLetters.list()).map(({ reason }) => reason);
    assert.deepEqual([reasons, mails()], [['SCHEMA_VIOLATION', 'UNKNOWN_TYPE'], MAILS]);
  });

  it("drains the new producer's queue with the old worker", async (t) => {
    await fillAndDrain(t, 'after', 'before');
  });
});
