// One contract, written in each library as its users would write it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import fc from 'fast-check';
import {
  decodeForConsume,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';

process.removeAllListeners('warning');

const zodNotice = z.object({
  id: z.uuid(),
  to: z.email(),
  at: z.iso.datetime(),
  link: z.url(),
  note: z.string().max(10).optional(),
  retries: z.int().min(0).nullable(),
  labels: z.record(z.string(), z.number()),
  point: z.tuple([z.number(), z.string()]).optional(),
  channel: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('mail'), subject: z.string() }),
    z.object({ kind: z.literal('sms'), phone: z.string() }),
  ]),
});

const inTypeBox = (T) =>
  T.Object({
    id: T.String({ format: 'uuid' }),
    to: T.String({ format: 'email' }),
    at: T.String({ format: 'date-time' }),
    link: T.String({ format: 'uri' }),
    note: T.Optional(T.String({ maxLength: 10 })),
    retries: T.Union([T.Integer({ minimum: 0 }), T.Null()]),
    labels: T.Record(T.String(), T.Number()),
    point: T.Optional(T.Tuple([T.Number(), T.String()])),
    channel: T.Union([
      T.Object({ kind: T.Literal('mail'), subject: T.String() }),
      T.Object({ kind: T.Literal('sms'), phone: T.String() }),
    ]),
  });

const schemas = {
  zod: zodNotice,
  ArkType: type({
    id: 'string.uuid',
    to: 'string.email',
    at: 'string.date.iso',
    link: 'string.url',
    'note?': 'string <= 10',
    retries: 'number.integer >= 0 | null',
    labels: 'Record<string, number>',
    'point?': ['number', 'string'],
    channel: type({ kind: "'mail'", subject: 'string' }).or({ kind: "'sms'", phone: 'string' }),
  }),
  Valibot: toStandardJsonSchema(
    v.object({
      id: v.pipe(v.string(), v.uuid()),
      to: v.pipe(v.string(), v.email()),
      at: v.pipe(v.string(), v.isoTimestamp()),
      link: v.pipe(v.string(), v.url()),
      note: v.optional(v.pipe(v.string(), v.maxLength(10))),
      retries: v.nullable(v.pipe(v.number(), v.integer(), v.minValue(0))),
      labels: v.record(v.string(), v.number()),
      point: v.optional(v.strictTuple([v.number(), v.string()])),
      channel: v.variant('kind', [
        v.object({ kind: v.literal('mail'), subject: v.string() }),
        v.object({ kind: v.literal('sms'), phone: v.string() }),
      ]),
    }),
  ),
  'TypeBox 1': inTypeBox(Type),
  'TypeBox 0.34': inTypeBox(OldType),
};

const notice = {
  schema_version: 1,
  id: '3f2b8c1e-5d47-4a90-9b6e-0c1d2e3f4a5b',
  to: 'billing@example.com',
  at: '2030-01-31T12:00:00.000Z',
  link: 'https://example.com/invoices/42',
  retries: null,
  labels: { priority: 2 },
  channel: { kind: 'sms', phone: '+15550100' },
};

const faults = [
  ['/id', { id: 'inv_42' }],
  ['/to', { to: 'billing at example.com' }],
  ['/at', { at: '2030-02-31T12:00:00Z' }],
  ['/link', { link: 'invoices 42' }],
  ['/note', { note: null }],
  ['/note', { note: 'eleven long' }],
  ['/retries', { retries: -1 }],
  ['/retries', { retries: undefined }],
  ['/labels/priority', { labels: { priority: 'high' } }],
  ['/point/1', { point: [1, 2] }],
  ['/channel/phone', { channel: { kind: 'sms' } }],
  ['/channel/kind', { channel: { kind: 'fax' } }],
];

for (const [library, schema] of Object.entries(schemas)) {
  describe(library, () => {
    const definition = { name: 'notice', versions: { 1: schema }, idempotencyKey: ['id'] };
    const contract = defineContract({ ...definition, formats: 'assert' });

    test('valid messages cross unchanged', () => {
      const full = { ...notice, note: 'soon', retries: 0, point: [1, 'a'] };
      for (const message of [notice, full]) {
        assert.deepEqual(decodeForConsume(encodeForPublish(message, contract), contract), message);
      }
    });

    test('each fault is refused on both sides, with its path', () => {
      for (const [path, change] of faults) {
        const message = { ...notice, ...change };
        const sent = tryEncodeForPublish(message, contract);
        const received = tryDecodeForConsume(JSON.stringify(message), contract);
        for (const { error } of [sent, received]) {
          assert.deepEqual([error?.code, error?.issues[0].path], ['SCHEMA_VIOLATION', path]);
        }
      }
      assert.equal(tryEncodeForPublish({ ...notice, point: [1, 'a', 2] }, contract).ok, false);
    });

    test('the contract file defines an equal contract', () => {
      const original = defineContract(definition);
      const copy = defineContract(JSON.parse(JSON.stringify(original)));
      assert.deepEqual(copy.toJSON(), original.toJSON());
      const message = { ...notice, link: 'invoices 42' };
      assert.equal(tryEncodeForPublish(message, copy).ok, library.startsWith('TypeBox') === false);
    });
  });
}

test('by default, a URL that zod accepts is not refused', () => {
  const contract = defineContract({ name: 'notice', versions: { 1: zodNotice } });
  const message = { ...notice, link: 'https://example.com/größe?q=a|b' };
  assert.ok(zodNotice.safeParse(message).success);
  assert.ok(tryEncodeForPublish(message, contract).ok);
});

test("zod's patterns give zod's verdict on near misses", () => {
  const kinds = [
    [z.email(), notice.to],
    [z.uuid(), notice.id],
    [z.iso.datetime(), notice.at],
    [z.iso.duration(), 'P1DT2H'],
    [z.ipv4(), '192.0.2.10'],
  ];
  const replacement = fc.constantFrom('', ...".@-+_:'0139afzTZ \né٣");
  const edits = fc.array(fc.tuple(fc.nat(40), replacement), { maxLength: 2 });
  for (const [schema, valid] of kinds) {
    const contract = defineContract({ name: 'text', schema });
    const agrees = fc.property(edits, (changes) => {
      const text = changes.reduce((s, [at, c]) => s.slice(0, at) + c + s.slice(at + 1), valid);
      assert.equal(tryEncodeForPublish(text, contract).ok, schema.safeParse(text).success, text);
    });
    fc.assert(agrees, { seed: 4, numRuns: 500 });
  }
});

test('recursive schemas are checked at every level', () => {
  const zodTree = z.object({
    name: z.string(),
    get children() {
      return z.array(zodTree);
    },
  });
  const valibotTree = v.object({ name: v.string(), children: v.array(v.lazy(() => valibotTree)) });
  const node = (T, self) => T.Object({ name: T.String(), children: T.Array(self) });
  const trees = [
    zodTree,
    type({ name: 'string', children: 'this[]' }),
    toStandardJsonSchema(valibotTree),
    Type.Cyclic({ Tree: node(Type, Type.Ref('Tree')) }, 'Tree'),
    OldType.Recursive((self) => node(OldType, self)),
  ];
  const withLeaf = (name) => ({ name: 'a', children: [{ name, children: [] }] });
  for (const schema of trees) {
    const contract = defineContract({ name: 'tree', schema });
    assert.ok(tryEncodeForPublish(withLeaf('b'), contract).ok);
    assert.equal(
      tryEncodeForPublish(withLeaf(1), contract).error.issues[0].path,
      '/children/0/name',
    );
  }
});

test('any library with Standard JSON Schema will do, and its input side is taken', () => {
  const jsonSchema = { input: () => ({ type: 'string' }), output: () => ({ type: 'number' }) };
  const schema = { '~standard': { version: 1, vendor: 'other', jsonSchema } };
  assert.equal(defineContract({ name: 'text', schema }).schema.type, 'string');
});

test('JSON Schema that zod generated is taken as it stands, with later edits', () => {
  const schema = Object.assign(z.toJSONSchema(z.string()), { maxLength: 2 });
  assert.equal(tryEncodeForPublish('abc', defineContract({ name: 'text', schema })).ok, false);
});
