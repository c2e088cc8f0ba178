// The page promises that each step can be deployed and undone alone, so its own code is run here.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Worker } from 'bullmq';
import { transformSync } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { until } from '../support/until.mjs';
import { blocksOf, pages } from './pages.mjs';

test("each step's worker runs both producers' jobs", { skip: skipWithoutRedis }, async (t) => {
  const redis = await startRedis();
  mkdirSync(join(root, 'target'), { recursive: true });
  const folder = mkdtempSync(join(root, 'target/adopting-'));
  const [code] = blocksOf(pages.get('docs/guides/adopting.md'), 'ts');
  const program = `
    import { memoryStore } from 'queue-contract/testing';
    const store = memoryStore();
    export const sent = [];
    const send = async (data) => void sent.push(data);
    ${code
      .replace('6379', redis.port)
      .replace(/^declare .*/m, '')
      .replace('new Worker', 'export const withStore = () => new Worker')}
    export { enforcing, observer, observing, producer, queue };`;
  const file = join(folder, 'page.mjs');
  writeFileSync(file, transformSync(program, { loader: 'ts' }).code);
  const page = await import(pathToFileURL(file));
  const { queue, sent } = page;
  let worker;
  t.after(async () => {
    await Promise.all([worker?.close(), queue.close()]);
    await redis.stop();
    rmSync(folder, { recursive: true });
  });

  const under = (processor) => () =>
    new Worker('billing', processor, { connection: redis.connection });
  const [observing, enforcing] = [page.observing, page.enforcing].map(under);
  const due = new Date('2026-08-31');
  for (const [step, start] of [
    observing,
    enforcing,
    page.withStore,
    enforcing,
    observing,
  ].entries()) {
    const [old, checked] = [
      { id: `old-${step}`, due },
      { id: `checked-${step}`, due },
    ];
    await queue.add('invoice', old);
    await page.producer.publish('invoice', checked);
    await queue.add('invoice', { id: 5 });
    worker = start();
    await until(async () => (await queue.getFailedCount()) > step);
    await worker.close();
    assert.deepEqual(sent.splice(0), [old, checked]);
  }
  await assert.rejects(page.producer.publish('invoice', { id: 5, due }), {
    code: 'SCHEMA_VIOLATION',
  });
  const { seen, refused } = page.observer.report();
  assert.deepEqual([seen, refused], [6, 2]);
});
