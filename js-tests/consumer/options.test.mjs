import assert from 'node:assert/strict';
import { test } from 'node:test';
import pg from 'pg';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { assertHas } from '../store/setup.mjs';

const unusedPool = { totalCount: 0, options: {}, on() {}, query: assert.fail };
const valid = { name: 'n', contract: weeklyDigest, store: postgresStore(unusedPool), handler() {} };

test('the defaults are those of the manual', () => {
  assertHas(createConsumer(valid), {
    retry: { maxAttempts: 12, baseMs: 5000, maxMs: 900_000, maxAgeMs: 86_400_000 },
    leaseMs: 30_000,
    timeoutMs: 600_000,
    isReady: true,
  });
});

test('a wrong option is refused at the start, by name', () => {
  const mistakes = [
    [{ name: '' }, /^name must/],
    [{ name: 'a\0b' }, /^name must/],
    [{ tenant: 'tenantId' }, /^tenant must/],
    [{ prune: 'daily' }, /^prune/],
    [{ prune: { jobs: 1 } }, /no option 'jobs'/],
    [{ contract: JSON.parse(JSON.stringify(weeklyDigest)) }, /defineContract/],
    [{ store: unusedPool }, /postgresStore/],
    [{ handler: undefined }, /^handler must/],
    [{ onAudit: console }, /^onAudit must/],
    [{ onConflict: 'ignore' }, /^onConflict must/],
    [{ leaseMs: '30000' }, /^leaseMs must/],
    [{ timeoutMs: 2 ** 31 }, /^timeoutMs must/],
    [{ retry: { maxAttempts: 0 } }, /^retry.maxAttempts must/],
    [{ retry: { attempts: 3 } }, /no option 'attempts'/],
    [{ retry: 3 }, /^retry must/],
    [{ retries: 3 }, /no option 'retries'/],
  ];
  for (const [mistake, message] of mistakes) {
    assert.throws(() => createConsumer({ ...valid, ...mistake }), { name: 'TypeError', message });
  }
});

test('the store takes a pool, and a schema name that is safe in SQL', () => {
  for (const client of [new pg.Client(), 'postgres://db/jobs', undefined]) {
    assert.throws(() => postgresStore(client), /takes a pg.Pool or a PGlite/);
  }
  for (const schema of ['a"; drop table jobs', 'Jobs', '', null]) {
    assert.throws(() => postgresStore(unusedPool, { schema }), /^TypeError: schema must/);
  }
});
