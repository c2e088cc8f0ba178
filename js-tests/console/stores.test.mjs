// Every page and action on each store that runs on a server. Other tests use memory and PGlite.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { redisStore } from 'queue-contract/redis';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { skipWithoutRedis, startRedis } from '../support/redis.mjs';
import { billing, consoleOf, invoice } from './setup.mjs';

async function workThroughAnIncident(store) {
  await store.migrate();
  const system = billing({ store });
  await system.runMany(3, { fails: 'outage' });
  await system.runMany(2, { fails: 'timeout' });
  await system.run({ customer: 7, fails: 'bug' });
  const id = await system.run({ number: 99, cents: '5' });
  const { get } = consoleOf(system);
  const sees = async (query, pattern) => assert.match((await get(`?${query}`)).text, pattern);
  async function does(page, fields, pattern) {
    assert.match((await (await (await page).submit(fields)).ended()).text, pattern);
  }

  await sees('', /Open dead letters7.*7 dead-lettered.*Error HTTP 503billing3/s);
  await sees('page=dead-letters', /4 causes/);
  await sees('page=dead-letters&subject=%00&type=%00', /0 open/);
  await sees(`page=body&id=${id}`, /"5" {2}← must be of type integer/);
  await sees('page=jobs&q=7+6', /Dead-lettered as RETRIES_EXHAUSTED.*TypeError/);
  await does(get('?page=resolve'), { as: 'not-sent' }, /Resolved 2 dead letters/);
  await does(get('?page=discard&errorName=TypeError'), {}, /Discarded 1 dead letter/);
  const body = '{"customer":"cus_1","number":99,"cents":5}';
  await does((await get(`?page=edit&id=${id}`)).submit({ body }), {}, /its corrected body/);
  await does(get('?page=redrive'), { perSecond: '' }, /Redrove 5 dead letters/);
  system.provider.isMended = true;
  await system.drain();
  assert.equal(system.provider.charges.length, 6);
  await sees('page=jobs&q=cus_1', /corrected.*by ada/s);
  await does(get('?page=erase&subject=cus_1'), {}, /Erased 12 records/);
  await sees('', /billinghealthy/);
  return { ...system, sees };
}

test('on PostgreSQL, with its outbox', { skip: skipWithoutPostgres }, async (t) => {
  const postgres = await startPostgres();
  t.after(postgres.stop);
  const { store, transport, sees } = await workThroughAnIncident(postgresStore(postgres.pool()));
  const outbox = store.outbox({ name: 'invoices', transport });
  const commands = [1, 2].map((number) => ({ customer: 'cus_2', number, cents: 1 }));
  await createProducer({ contract: invoice, transport: outbox }).publishAll(commands);
  await sees('', /Outbox backlog2.*invoiceson time2/s);
});

test('on Redis, until it stops', { skip: skipWithoutRedis }, async (t) => {
  const redis = await startRedis();
  const client = new Redis({ ...redis.connection, maxRetriesPerRequest: 0 }).on('error', () => {});
  t.after(() => client.disconnect());
  const { sees } = await workThroughAnIncident(redisStore(client)).finally(redis.stop);
  await sees('', /The store is not available/);
});
