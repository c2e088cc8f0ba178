import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { describe, test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { type } from 'arktype';
import fc from 'fast-check';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';

process.removeAllListeners('warning');

const define = (schema, options) => defineContract({ name: 'invoice', schema, ...options });
const crossed = (value, contract) => decodeForConsume(encodeForPublish(value, contract), contract);
const refusal = ({ error }) => [error?.code, error?.issues[0].path];

const inZod = (z, date = z.date()) =>
  z.object({
    due: date,
    cents: z.bigint(),
    paid: date.nullable(),
    sent: date.optional(),
    lines: z.array(z.object({ at: date, note: z.string() })),
    byRegion: z.record(z.string(), z.bigint()),
    period: z.tuple([date, z.string()]),
  });
const inTypeBox = (T, date) =>
  T.Object({
    due: date,
    cents: T.BigInt(),
    paid: T.Union([date, T.Null()]),
    sent: T.Optional(date),
    lines: T.Array(T.Object({ at: date, note: T.String() })),
    byRegion: T.Record(T.String(), T.BigInt()),
    period: T.Tuple([date, T.String()]),
  });
const schemas = {
  zod: inZod(z),
  'zod with coerce': inZod(z, z.coerce.date()),
  'zod with instanceof': inZod(z, z.instanceof(Date)),
  'zod 3': inZod(z3),
  ArkType: type({
    due: 'Date',
    cents: 'bigint',
    paid: 'Date | null',
    'sent?': 'Date',
    lines: type({ at: 'Date', note: 'string' }).array(),
    byRegion: 'Record<string, bigint>',
    period: ['Date', 'string'],
  }),
  Valibot: toStandardJsonSchema(
    v.object({
      due: v.date(),
      cents: v.bigint(),
      paid: v.nullable(v.date()),
      sent: v.optional(v.date()),
      lines: v.array(v.object({ at: v.date(), note: v.string() })),
      byRegion: v.record(v.string(), v.bigint()),
      period: v.tuple([v.date(), v.string()]),
    }),
  ),
  'TypeBox 0.34': inTypeBox(OldType, OldType.Date()),
  'TypeBox 1': inTypeBox(
    Type,
    Type.String({ format: 'date-time', 'x-queue-contract-type': 'date' }),
  ),
};

const text = '2030-01-31T12:00:00.000Z';
const due = new Date(text);
const invoice = () => ({
  due,
  cents: 2n ** 64n,
  paid: null,
  lines: [{ at: due, note: text }],
  byRegion: { eu: -1n },
  period: [due, text],
});
const wire = {
  byRegion: { eu: '-1' },
  cents: '18446744073709551616',
  due: text,
  lines: [{ at: text, note: text }],
  paid: null,
  period: [text, text],
};

for (const [library, schema] of Object.entries(schemas)) {
  describe(library, () => {
    // What zod would coerce, only zod can refuse.
    const contract = define(schema, { parse: !library.includes('coerce') });

    test('dates and big integers cross as strings, with parse and without, and by the file', () => {
      const fromFile = defineContract(JSON.parse(JSON.stringify(contract)));
      for (const each of [true, false].map((parse) => contract.with({ parse })).concat(fromFile)) {
        const value = invoice();
        assert.equal(encodeForPublish(value, each).toString(), JSON.stringify(wire));
        assert.deepEqual(value, invoice());
        assert.deepEqual(decodeForConsume(JSON.stringify(wire), each), value);
        assert.deepEqual([checkValue(wire, each), checkValue(value, each)], [value, value]);
      }
    });

    test('a wrong one is refused at its path', () => {
      const sent = (change) => refusal(tryEncodeForPublish({ ...invoice(), ...change }, contract));
      assert.deepEqual(sent({ paid: new Date(Number.NaN) }), ['SCHEMA_VIOLATION', '/paid']);
      assert.deepEqual(sent({ due: new Date(8.64e15) }), ['SCHEMA_VIOLATION', '/due']);
      assert.deepEqual(sent({ cents: 1 }), ['SCHEMA_VIOLATION', '/cents']);
      assert.deepEqual(sent({ cents: due }), ['UNSUPPORTED_VALUE', '/cents']);
      assert.deepEqual(sent({ due: 1n }), ['UNSUPPORTED_VALUE', '/due']);
      assert.deepEqual(sent({ period: [due, due] }), ['UNSUPPORTED_VALUE', '/period/1']);
      assert.equal(sent({ other: due })[1], '/other');
      const body = JSON.stringify({ ...wire, due: '2030-02-30T00:00:00Z' });
      assert.deepEqual(refusal(tryDecodeForConsume(body, contract)), ['SCHEMA_VIOLATION', '/due']);
    });

    test('another validator can check the file', () => {
      const validate = addFormats(new Ajv({ strict: false })).compile(contract.toJSON().schema);
      const messages = [wire, { ...wire, due: 'soon' }, { ...wire, cents: '1.5' }];
      assert.deepEqual(
        messages.map((message) => validate(message)),
        [true, false, false],
      );
    });
  });
}

test('whatever JSON.stringify writes for a date of the years 0 to 9999 decodes to that date', () => {
  const contract = define(z.object({ at: z.date(), n: z.bigint() }));
  const [min, max] = [new Date('0000-01-01T00:00:00Z'), new Date('9999-12-31T23:59:59.999Z')];
  const holds = fc.property(fc.date({ min, max, noInvalidDate: true }), fc.bigInt(), (at, n) => {
    assert.deepEqual(decodeForConsume(JSON.stringify({ at, n: `${n}` }), contract), { at, n });
    assert.deepEqual(crossed({ at, n }, contract), { at, n });
  });
  fc.assert(holds, { seed: 13, numRuns: 1000 });
});

test('the error for a bad date says what it must be', () => {
  const { error } = tryDecodeForConsume('{"at":"soon"}', define(z.object({ at: z.date() })));
  assert.match(error.message, /^invoice: \/at must .{1,30}date-time.{0,30}$/);
});

test('a union in which a string could be either is refused at definition', () => {
  const ambiguous = [
    [z.object({ at: z.union([z.date(), z.string()]) }), /\/at may be a date or a string/],
    [z.object({ at: z.union([z.bigint(), z.literal('0')]) }), /\/at may be a bigint or a string/],
    [z.union([z.date(), z.any()]), /the message may be a date or a string/],
    [z3.object({ at: z3.date().or(z3.string()) }), /\/at may be/],
    [type({ at: 'Date | string' }), /\/at may be/],
  ];
  for (const [schema, message] of ambiguous) {
    assert.throws(() => define(schema), { name: 'ContractDefinitionError', message });
  }
});

test('a word or a number beside a date is no such union', () => {
  const contract = define(z.array(z.union([z.date(), z.literal('never'), z.number()])));
  assert.deepEqual(crossed([due, 'never', 1], contract), [due, 'never', 1]);
});

test("a discriminated union goes by its tag, and a wrong tag is not the date's fault", () => {
  for (const zod of [z, z3]) {
    const tagged = (kind, at) => zod.object({ kind: zod.literal(kind), event: zod.object({ at }) });
    const union = zod.discriminatedUnion('kind', [
      tagged('a', zod.date()),
      tagged('b', zod.string()),
      tagged(3, zod.bigint()),
    ]);
    const contract = define(zod.array(union.nullable()));
    const events = [
      ['a', due],
      ['b', text],
      [3, 5n],
    ].map(([kind, at]) => ({ kind, event: { at } }));
    assert.deepEqual(crossed([...events, null], contract), [...events, null]);
    const sent = (kind) => refusal(tryEncodeForPublish([{ kind, event: { at: due } }], contract));
    assert.deepEqual(sent('b'), ['UNSUPPORTED_VALUE', '/0/event/at']);
    assert.equal(sent('typo')[0], 'SCHEMA_VIOLATION');
  }
});

test('the branch that matches says which strings are dates and big integers', () => {
  const paid = z.object({
    type: z.literal('paid'),
    data: z.object({ id: z.bigint(), at: z.date() }),
  });
  const events = define(z.union([paid, z.object({ type: z.string(), data: z.unknown() })]));
  for (const event of [
    { type: 'paid', data: { id: 12345n, at: due } },
    { type: 'noted', data: { id: '12345', at: text } },
  ]) {
    assert.deepEqual(crossed(event, events), event);
  }
  const either = define(z.array(z.union([z.date(), z.bigint()])));
  assert.deepEqual(crossed([due, 5n], either), [due, 5n]);
  const dates = z.looseRecord(z.string().regex(/_at$/), z.date());
  const byName = define(z.union([z.object({ kind: z.literal('none') }), dates]));
  assert.deepEqual(crossed({ sent_at: due }, byName), { sent_at: due });
});

test('encode refuses a string that consumers would take for a date', () => {
  const contract = define(z.union([z.object({ at: z.date() }), z.object({ at: z.string() })]));
  for (const at of [due, 'soon']) assert.deepEqual(crossed({ at }, contract), { at });
  assert.deepEqual(refusal(tryEncodeForPublish({ at: text }, contract)), [
    'UNSUPPORTED_VALUE',
    '/at',
  ]);
});

test("a key is matched by the contract's own engine, so no pattern is slow or foreign to it", () => {
  const date = { 'x-queue-contract-type': 'date' };
  const contract = define({ patternProperties: { '^([a-z0-9]+-?)+$': date, '(?i)^at_': date } });
  // A backtracking engine would never finish with this key.
  const value = { [`${'a'.repeat(200)}!`]: text, 'sent-at': due, AT_x: due };
  assert.deepEqual(crossed(value, contract), value);
});

test('a date or a big integer may be written with escapes', () => {
  const contract = define(z.tuple([z.date(), z.bigint(), z.string()]));
  const body = `["\\u0032${text.slice(1)}","\\u00312","é\\n"]`;
  assert.deepEqual(decodeForConsume(body, contract), [due, 12n, 'é\n']);
});

test('each version has its own places, and an unknown version is named as such', () => {
  const versions = { 1: z.object({ at: z.string() }), 2: z.object({ at: z.date() }) };
  const contract = defineContract({ name: 'invoice', versions, defaultVersion: 2 });
  for (const message of [
    { schema_version: 1, at: text },
    { schema_version: 2, at: due },
    { at: due },
  ]) {
    assert.deepEqual(crossed(message, contract), message);
  }
  const sent = (schema_version) =>
    refusal(tryEncodeForPublish({ schema_version, at: due }, contract));
  assert.deepEqual(sent(1), ['UNSUPPORTED_VALUE', '/at']);
  assert.deepEqual(sent(3), ['UNSUPPORTED_VERSION', '/schema_version']);
});

test('dates are found through recursion, refs and patterns', () => {
  const tree = z.object({
    at: z.date(),
    get children() {
      return z.array(tree);
    },
  });
  const tree3 = z3.lazy(() => z3.object({ at: z3.date(), children: z3.array(tree3) }));
  const value = { at: due, children: [{ at: due, children: [] }] };
  for (const contract of [
    define(tree),
    define(tree3),
    define({ $ref: 'tree' }, { refs: { tree } }),
  ]) {
    assert.deepEqual(crossed(value, contract), value);
    const cycle = { at: due, children: [] };
    cycle.children.push(cycle, cycle);
    assert.equal(tryEncodeForPublish(cycle, contract).error.code, 'UNSUPPORTED_VALUE');
  }
  const byName = define(z.looseRecord(z.string().regex(/_at$/), z.date()));
  assert.deepEqual(crossed({ sent_at: due, note: text }, byName), { sent_at: due, note: text });
});

test('what JSON cannot carry is still refused on the way to a date', () => {
  const contract = define(z.record(z.string(), z.object({ at: z.date() })));
  for (const holder of [{ at: due, toJSON() {} }, Object.assign(new Map(), { at: due })]) {
    assert.deepEqual(refusal(tryEncodeForPublish({ holder }, contract)), [
      'UNSUPPORTED_VALUE',
      '/holder',
    ]);
  }
});

test('a date under the key __proto__ is an ordinary property', () => {
  const contract = define(z.record(z.string(), z.date()), { parse: false });
  const body = `{"__proto__":"${text}"}`;
  const value = decodeForConsume(body, contract);
  assert.deepEqual(Object.entries(value), [['__proto__', due]]);
  assert.equal(encodeForPublish(value, contract).toString(), body);
  assert.deepEqual(decodeForConsume(body, contract.with({ parse: true })), {}, 'as zod has it');
});

test('a contract from the ES module converts through the CommonJS one too', () => {
  const other = createRequire(import.meta.url)('queue-contract');
  assert.notEqual(other.decodeForConsume, decodeForConsume);
  const contract = define(z.object({ at: z.date(), n: z.int().default(1) }));
  const body = other.encodeForPublish({ at: due }, contract);
  assert.deepEqual(other.decodeForConsume(body, contract), { at: due, n: 1 });
});

test('any nesting of objects, lists, records and tagged unions crosses unchanged', () => {
  // Each arbitrary gives a schema with a value of it.
  const { pair } = fc.letrec((tie) => ({
    pair: fc.oneof(
      { maxDepth: 4, depthSize: 'max' },
      fc.constantFrom([z.date(), due], [z.bigint(), 7n], [z.string(), text], [z.string(), '7']),
      fc.tuple(tie('pair'), tie('pair'), fc.nat(6)).map(([[A, a], [B, b], kind]) => {
        const tagged = (tag, x) => z.object({ tag: z.literal(tag), x });
        return [
          [z.object({ a: A, b: B }), { a, b }],
          [z.object({ a: A }).catchall(B), { a, b }],
          [z.array(A.nullable()), [a, null]],
          [z.tuple([A], B), [a, b, b]],
          [z.record(z.string(), A), { a }],
          [
            z
              .object({ a: A })
              .describe('A')
              .and(z.object({ b: B })),
            { a, b },
          ],
          [z.discriminatedUnion('tag', [tagged(1, A), tagged('1', B)]), { tag: '1', x: b }],
        ][kind];
      }),
    ),
  }));
  const holds = fc.property(pair, ([schema, value]) => {
    const contract = define(z.object({ value: schema }), {
      unknownFields: 'reject-on-publish-deep',
    });
    assert.deepEqual(crossed({ value }, contract), { value });
  });
  fc.assert(holds, { seed: 13, numRuns: 150 });
});
