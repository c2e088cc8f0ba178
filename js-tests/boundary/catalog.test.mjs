import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { type } from 'arktype';
import {
  checkValue,
  decodeForConsume,
  defineCatalog,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { createRouter } from 'queue-contract/consumer';
import { createProducer, TransportError } from 'queue-contract/producer';
import { memoryStore, memoryTransport } from 'queue-contract/testing';
import { z } from 'zod';

const invoice = defineContract({ name: 'invoice', schema: z.object({ due: z.date() }) });
const media = defineCatalog({
  name: 'media',
  contracts: {
    thumbnail: z.object({ id: z.string() }),
    scan: type({ folder: 'string' }),
    tag: { type: 'object', required: ['tag'] },
    index: { schema: z.object({ id: z.string() }), idempotencyKey: ['id'] },
    bill: invoice,
  },
});

test('each type has a contract, named by the type unless it has a name', () => {
  assert.deepEqual(
    media.types.map((type) => media.contractFor(type).name),
    ['thumbnail', 'scan', 'tag', 'index', 'invoice'],
  );
  assert.equal(media.contracts.bill, invoice);
  assert.equal(media.contracts.scan, media.contractFor('scan'));
  assert.deepEqual(media.contracts.index.idempotencyKey, ['id']);
  for (const type of media.types)
    assert.equal(tryDecodeForConsume('{}', media.contractFor(type)).ok, false);
});

test('an unknown type is a refusal like any other, in either copy of the package', () => {
  const required = createRequire(import.meta.url)('queue-contract');
  for (const type of ['secret', undefined, 'constructor', '__proto__']) {
    const contract = media.contractFor(type);
    for (const { error } of [
      tryDecodeForConsume('{}', contract),
      tryDecodeForConsume('not json', contract),
      tryEncodeForPublish({}, contract),
      required.tryDecodeForConsume('{}', contract),
    ]) {
      assert.equal(error.code, 'UNKNOWN_TYPE');
      assert.doesNotMatch(error.message + error.hint, /secret/);
    }
    assert.throws(() => checkValue({}, contract), { code: 'UNKNOWN_TYPE' });
  }
});

test('its file gives the same catalog', () => {
  const copy = defineCatalog(JSON.parse(JSON.stringify(media)));
  assert.deepEqual(copy.toJSON(), media.toJSON());
  const body = encodeForPublish({ due: new Date(0) }, media.contracts.bill);
  assert.deepEqual(decodeForConsume(body, copy.contracts.bill), { due: new Date(0) });
});

test('a schema is not read until its type is used, also by a producer or a router', async () => {
  const read = new Set();
  const watched = (type) =>
    new Proxy({ type: 'object' }, { ownKeys: (own) => read.add(type) && Reflect.ownKeys(own) });
  const types = Array.from({ length: 200 }, (_, n) => `t${n}`);
  const byType = (make) => Object.fromEntries(types.map((type) => [type, make(type)]));
  const catalog = defineCatalog({ name: 'large', contracts: byType(watched) });
  const transport = memoryTransport();
  const router = createRouter({
    name: 'large',
    catalog,
    store: memoryStore(),
    handlers: byType(() => () => {}),
  });
  await createProducer({ catalog, transport }).publish('t7', {});
  assert.equal((await transport.deliver('m1', router)).status, 'completed');
  assert.deepEqual([...read], ['t7']);
});

test('a mistake in the catalog itself throws at once', () => {
  for (const [definition, message] of [
    [{ contracts: { a: {} } }, /name must/],
    [{ name: 'm', contracts: {} }, /contracts must/],
    [{ name: 'm', contracts: [invoice] }, /contracts must/],
    [
      { name: 'm', contracts: { a: undefined } },
      /"a" must have a schema or a contract, and has undefined/,
    ],
    [{ name: 'm', contracts: { a: {} }, types: [] }, /no option "types"/],
  ]) {
    assert.throws(() => defineCatalog(definition), { name: 'TypeError', message });
  }
  assert.throws(() => decodeForConsume('{}', media), /contractFor/);
});

test('a producer sends any of its types, and refuses one that it lacks', async () => {
  const transport = memoryTransport();
  const producer = createProducer({ catalog: media, transport });
  await producer.publishAll('thumbnail', [{ id: '1' }]);
  const results = await producer.publishAllSettled([
    { name: 'tag', data: { tag: 1 } },
    { name: 'nothing', data: {} },
    { name: 'scan', data: { folder: 7 } },
  ]);
  assert.deepEqual(
    results.map(({ error }) => error?.code),
    [undefined, 'UNKNOWN_TYPE', 'SCHEMA_VIOLATION'],
  );
  assert.deepEqual(
    transport.messages.map(({ type }) => type),
    ['thumbnail', 'tag'],
  );
  await assert.rejects(producer.publish({ id: '1' }), /Name each command's type/);
  await assert.rejects(producer.publishAll('tag', [], { id: 'x' }), /no option 'id'/);
  await assert.rejects(producer.publish('tag', { tag: 1 }, { id: 'a b' }), /^TypeError: id must/);
});

test('each failed publish has its own id, and one id is two jobs under two types', async () => {
  const refusal = new TransportError('BROKER_REJECTED', 'No.');
  const sent = [];
  const transport = { send: async (message) => sent.push(message) && Promise.reject(refusal) };
  const producer = createProducer({ catalog: media, transport });
  const idOf = (type, options) =>
    producer
      .publish(type, { id: '1', ...(type === 'tag' && { tag: 1 }) }, options)
      .catch(({ id }) => id);
  const ids = [await idOf('thumbnail'), await idOf('thumbnail')];
  for (const type of ['thumbnail', 'tag']) ids.push(await idOf(type, { id: ids[0] }));
  assert.deepEqual(
    sent.map(({ publishId }) => publishId),
    ids,
  );
  const firstsOf = (values) => values.map((value) => values.indexOf(value));
  assert.deepEqual(firstsOf(ids), [0, 1, 0, 0]);
  assert.deepEqual(firstsOf(sent.map(({ deduplicationId }) => deduplicationId)), [0, 1, 0, 3]);
});
