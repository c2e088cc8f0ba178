// The service with 30 job types before and after adoption, each side against the other's.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it, test } from 'node:test';
import { Queue } from 'bullmq';
import { postgresStore } from 'queue-contract/postgres';
import { root } from '../../scripts/shell.mjs';
import { bin } from '../support/command-line.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { until } from '../support/until.mjs';
import { runToEnd, startProgram } from './programs.mjs';

const EXAMPLE = join(root, 'examples/photo-library');
/** For each of three tenants 28 jobs and four more pages of its backfill, and three nightly jobs. */
const JOBS = 3 * (28 + 4) + 3;

test('adoption changes at most ten lines, and the store five more', () => {
  const [old, checked, recorded] = ['before', 'after', 'recorded'].map((version) =>
    readFileSync(join(EXAMPLE, version, 'queue.ts'), 'utf8').split('\n'),
  );
  const changed = (from, to) => to.filter((line) => !from.includes(line)).length;
  assert.ok(changed(old, checked) <= 10 && changed(checked, recorded) <= 5);
});

test('its catalog is that of its types', () =>
  runToEnd(
    [bin, ...'schemas jobs.ts#Payloads --name photos --out contracts.ts --check'.split(' ')],
    {},
    EXAMPLE,
  ));

describe('the photo library', { skip: skipWithoutPostgres || skipWithoutRedis }, () => {
  let [folder, postgres, store, asBefore] = [];
  before(async () => {
    // Inside the package, so that its own name resolves, and where git does not look.
    mkdirSync(join(root, 'target'), { recursive: true });
    folder = mkdtempSync(join(root, 'target/photos-'));
    await runToEnd(['node_modules/typescript/bin/tsc', '-p', EXAMPLE, '--outDir', folder]);
    postgres = await startPostgres();
    store = postgresStore(postgres.pool());
    await store.migrate();
    asBefore = await fillAndDrain('before', 'before');
  });
  after(async () => {
    rmSync(folder, { recursive: true });
    await postgres?.stop();
  });

  async function fillAndDrain(producer, worker) {
    const redis = await startRedis();
    const queue = new Queue('photos', { connection: redis.connection });
    const env = { DATABASE_URL: postgres.url, REDIS_URL: `redis://127.0.0.1:${redis.port}` };
    const endings = [() => queue.close().then(redis.stop)];
    try {
      await runToEnd([join(folder, 'main.js'), producer, 'publish'], env);
      const program = startProgram(
        { after: (end) => endings.unshift(end) },
        [join(folder, 'main.js'), worker, 'work'],
        env,
      );
      const lines = () => program.stdout.split('\n').slice(0, -1).sort();
      await until(async () => {
        assert.deepEqual([program.stderr, await queue.getFailedCount()], ['', 0]);
        return (await queue.getCompletedCount()) === JOBS && lines().length >= JOBS;
      });
      return lines();
    } finally {
      for (const end of endings) await end();
    }
  }

  it('has 30 types, runs each page of a backfill, and makes a thumbnail twice', () => {
    assert.equal(new Set(asBefore.map((line) => line.split(' ')[0])).size, 30);
    assert.equal(asBefore.filter((line) => /^(backfill|thumbnail) north/.test(line)).length, 5 + 2);
  });

  for (const [producer, worker] of [
    ['before', 'after'],
    ['after', 'before'],
    ['before', 'recorded'],
  ]) {
    it(`does the same with the producer of ${producer}/ and the worker of ${worker}/`, async () => {
      assert.deepEqual(await fillAndDrain(producer, worker), asBefore);
    });
  }

  it('has kept records of the payments alone', async () => {
    // The router is listed too, for its workers' pulses.
    const statuses = (await store.status()).filter(({ jobs }) => Object.values(jobs).some(Boolean));
    assert.deepEqual(
      statuses.map(({ consumer, jobs }) => [consumer, jobs.completed]),
      [['photos/charge', 3]],
    );
  });
});
