import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  observeContract,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';

process.removeAllListeners('warning');

const define = (schema) => defineContract({ name: 'invoice', schema });
const SECRET = '4111-secret';

function toCount(text) {
  if (text === SECRET) throw new RangeError(`${text} is no count`);
  return Number(text);
}
const isEven = (cents) => cents % 2 === 0;

const inZod = (z) =>
  z.object({
    lines: z.array(z.object({ cents: z.number().refine(isEven, SECRET) })),
    count: z.string().transform(toCount),
    tier: z.string().default('free'),
    id: z.string().brand('Id'),
  });
const schemas = {
  zod: inZod(z),
  'zod 3': inZod(z3),
  ArkType: type({
    lines: type({
      cents: type('number').narrow((n, ctx) => isEven(n) || ctx.mustBe(SECRET)),
    }).array(),
    count: type('string').pipe(toCount),
    tier: "string = 'free'",
    id: 'string#Id',
  }),
  Valibot: toStandardJsonSchema(
    v.object({
      lines: v.array(v.object({ cents: v.pipe(v.number(), v.check(isEven, SECRET)) })),
      count: v.pipe(v.string(), v.transform(toCount)),
      tier: v.optional(v.string(), 'free'),
      id: v.pipe(v.string(), v.brand('Id')),
    }),
  ),
};
const invoice = { count: '3', id: 'a', lines: [{ cents: 2 }] };

for (const [library, schema] of Object.entries(schemas)) {
  describe(library, () => {
    const contract = define(schema);
    const refusals = (message) => [
      tryEncodeForPublish(message, contract).error,
      tryDecodeForConsume(JSON.stringify(message), contract).error,
    ];

    test('encode writes the input as given, and decode returns the output', () => {
      const body = encodeForPublish(invoice, contract);
      assert.equal(body.toString(), JSON.stringify(invoice));
      const output = { ...invoice, count: 3, tier: 'free' };
      assert.deepEqual(
        [decodeForConsume(body, contract), checkValue(invoice, contract)],
        [output, output],
      );
      assert.deepEqual(contract.warnings, []);
    });

    test("a refusal has the library's paths, and its words only on request", () => {
      for (const error of refusals({ ...invoice, lines: [{ cents: 2 }, { cents: 1 }] })) {
        assert.equal(error.code, 'SCHEMA_VIOLATION');
        assert.deepEqual(
          error.issues.map(({ path, keyword }) => [path, keyword]),
          [['/lines/1/cents', 'parse']],
        );
        assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /secret/);
        assert.match((error.revealCause().issues ?? error.revealCause())[0].message, /secret/);
      }
    });

    test('a throw in a transform is a refusal', () => {
      for (const error of refusals({ ...invoice, count: SECRET })) {
        assert.equal(error.code, 'SCHEMA_VIOLATION');
        assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /secret/);
        assert.ok(error.revealCause() instanceof RangeError);
      }
    });

    test('the file says that the library checks more', () => {
      assert.match(defineContract(contract.toJSON()).warnings.join(), /library checks more of/);
    });

    test('parse can be turned on and off by with()', () => {
      const plain = defineContract({ name: 'invoice', schema, parse: false });
      assert.deepEqual(contract.with({ parse: false }).toJSON(), plain.toJSON());
      assert.deepEqual(plain.with({ parse: true }).toJSON(), contract.toJSON());
      assert.equal(checkValue(invoice, contract.with({ maxBytes: 100 })).count, 3);
      assert.equal(checkValue(invoice, plain).count, '3');
    });
  });
}

const valibot = (...pipe) => toStandardJsonSchema(v.object({ a: v.pipe(...pipe) }));
const verdicts = [
  ['trim', z.string().trim().max(1), ' a ', 'ab'],
  ['toLowerCase', z.string().toLowerCase().regex(/^a/), 'A', 'b'],
  ['coerce', z.coerce.number().min(1), '5', '0'],
  ['preprocess', z.preprocess(Number, z.int()), '5', 'a'],
  ['catch', z.int().catch(1), 'a'],
  ['catch, with no value', z.int().catch(1), undefined],
  ['regex flags', z.string().regex(/^a/i), 'A', 'b'],
  ['ipv6', z.ipv6(), '::ffff:1.2.3.4', '::g'],
  ['creditCard', z.creditCard(), '4111111111111111', '4111111111111112'],
  ['custom', z.custom((value) => value === 1), 1, 2],
  ['xor', z.xor([z.int().refine(isEven), z.int().min(10)]), 11, 12],
  ["a date's bounds", z.date().min(new Date(1)), new Date(1), new Date(0)],
  ['int64', z.int64(), 1n, 2n ** 63n],
  ['url', z.url(), 'https://example.com/größe', 'example.com'],
  ['numbers as keys', z.record(z.int().max(5), z.int()), { 5: 1 }],
  ["zod 3's min", z3.number().min(1), 1, 0],
  ["Valibot's email", valibot(v.string(), v.email()), 'A@example.com', 'a'],
  ["zod 3's coerce", z3.coerce.number().min(1), '5', '0'],
  ["zod 3's email", z3.string().email(), 'a@example.com', 'a'],
  ["Valibot's trim", valibot(v.string(), v.trim(), v.maxLength(1)), ' a ', 'ab'],
  ["Valibot's flags", valibot(v.string(), v.regex(/^a/i)), 'A', 'b'],
  ["Valibot's custom", valibot(v.custom((value) => value === 1)), 1, 2],
  ["Valibot's big integer", valibot(v.bigint(), v.multipleOf(2n)), 2n, 3n],
  ["Valibot's fallback", toStandardJsonSchema(v.object({ a: v.fallback(v.number(), 1) })), 'a'],
];

for (const [rule, field, accepted, ...refused] of verdicts) {
  test(`under parse, the contract gives the library's verdict: ${rule}`, () => {
    const inObject = field._zod ? z.object : field._def ? z3.object : ({ a }) => a;
    const contract = define(inObject({ a: field }));
    assert.ifError(tryEncodeForPublish({ a: accepted }, contract).error);
    for (const a of refused)
      assert.equal(tryEncodeForPublish({ a }, contract).error.issues[0].path, '/a');
    assert.deepEqual(contract.warnings, []);
  });
}

test('an object that preprocess() makes is left to zod, and one that is sent keeps its dates', () => {
  const revive = (given) => (typeof given === 'string' ? { at: new Date(given) } : given);
  const contract = define(z.object({ a: z.preprocess(revive, z.object({ at: z.date() })) }));
  const a = { at: new Date(0) };
  for (const sent of [a, '1970-01-01']) {
    assert.deepEqual(decodeForConsume(encodeForPublish({ a: sent }, contract), contract), { a });
  }
});

test('the library is not run where the exported rules decide the same', () => {
  const ordinary = {
    id: z.uuid(),
    to: z.email().max(200),
    at: z.date().nullable(),
    code: z.string().regex(/^[a-z]+$/i),
    lines: z.array(z.object({ cents: z.int().positive() })).min(1),
  };
  const id = '3f2b8c1e-5d47-4a90-9b6e-0c1d2e3f4a5b';
  const sent = { id, to: 'a@example.com', at: null, code: 'Ab', lines: [{ cents: 1, more: 1 }] };
  for (const [extra, expectedRuns] of [
    [{}, 0],
    [{ note: z.string().trim().optional() }, 1],
  ]) {
    const schema = z.object({ ...ordinary, ...extra });
    const { safeParse } = schema;
    let runs = 0;
    schema.safeParse = (value) => ++runs && safeParse.call(schema, value);
    assert.deepEqual(decodeForConsume(JSON.stringify(sent), define(schema)).lines, [{ cents: 1 }]);
    assert.equal(runs, expectedRuns);
  }
});

test("the version field stays in the library's output", () => {
  const fields = { id: z.string() };
  const schemas = [
    z.object(fields),
    z.object(fields).readonly(),
    z.object(fields).transform((it) => it),
  ];
  for (const schema of schemas) {
    const flat = defineContract({ name: 'a', versions: { 1: schema }, defaultVersion: 1 });
    for (const message of [{ id: 'a', schema_version: 1 }, { id: 'a' }]) {
      assert.deepEqual(checkValue({ ...message, other: 1 }, flat), message);
    }
    const nested = flat.with({ versionField: '/meta/v' });
    assert.deepEqual(checkValue({ id: 'a', meta: { v: 1, other: 1 } }, nested), {
      id: 'a',
      meta: { v: 1 },
    });
  }
});

test("a record's numeric keys are checked", () => {
  assert.equal(tryEncodeForPublish({ 6: 1 }, define(z.record(z.int().max(5), z.int()))).ok, false);
});

test('a check on the whole of a wrapped Valibot schema is run', () => {
  const whole = v.pipe(
    v.object({ cents: v.number() }),
    v.check(({ cents }) => isEven(cents)),
  );
  const contract = define(toStandardJsonSchema(whole));
  assert.deepEqual(
    [2, 1].map((cents) => tryEncodeForPublish({ cents }, contract).ok),
    [true, false],
  );
});

test('an asynchronous schema is a TypeError', () => {
  const later = async () => true;
  const asynchronous = [
    z.string().refine(later),
    z.string().transform(later),
    z3.string().refine(later),
    z3.string().transform(later),
    toStandardJsonSchema(v.pipeAsync(v.string(), v.checkAsync(later))),
  ];
  const expected = { name: 'TypeError', message: /asynchronous/ };
  for (const contract of asynchronous.map(define)) {
    assert.throws(() => tryDecodeForConsume('"a"', contract), expected);
    assert.throws(() => tryEncodeForPublish('a', contract), expected);
  }
});

test("a record's key in a library's path is masked in logs, and many issues are cut", () => {
  const contract = define(z.object({ by: z.record(z.string(), z.int().refine(isEven)) }));
  const by = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`${SECRET}${n}`, 1]));
  assert.equal(tryEncodeForPublish({ by }, contract).error.issues.length, 20);
  const observer = observeContract(contract);
  observer.observe({ by });
  assert.deepEqual(
    observer.report().findings.map(({ path }) => path),
    ['/by/*'],
  );
});

test('a transform may itself decode', () => {
  const inner = define(z.object({ n: z.int() }));
  const outer = define(z.array(z.string().transform((body) => decodeForConsume(body, inner))));
  const body = encodeForPublish(['{"n":1}', '{"n":2}'], outer);
  assert.deepEqual(decodeForConsume(body, outer), [{ n: 1 }, { n: 2 }]);
});

describe('upgrade', () => {
  const definition = {
    name: 'invoice',
    versions: {
      1: z.object({ at: z.date(), cents: z.int().default(0) }),
      2: z.object({ currency: z.string() }),
      10: z.object({ total: z.string() }),
    },
    upgrade: {
      1: (old) => ({ ...old, schema_version: 2, currency: `EUR${old.at.getUTCFullYear()}` }),
      2: ({ cents, currency }) => ({ schema_version: 10, total: `${cents} ${currency}` }),
    },
  };
  const first = { schema_version: 1, at: new Date(0) };

  test('it chains, after dates and parse, and the version stays the one on the wire', () => {
    const contract = defineContract(definition);
    const body = encodeForPublish(first, contract);
    assert.equal(body.toString(), '{"at":"1970-01-01T00:00:00.000Z","schema_version":1}');
    const value = { schema_version: 10, total: '0 EUR1970' };
    assert.deepEqual(tryDecodeForConsume(body, contract), { ok: true, value, version: 1 });
    assert.deepEqual(checkValue(value, contract), value);
  });

  test('the file says only which versions have one, and with() merges it', () => {
    const { upgrade, ...rest } = definition;
    const half = defineContract({ ...rest, upgrade: { 1: upgrade[1] } });
    assert.deepEqual(half.toJSON(), { ...defineContract(rest).toJSON(), upgradedVersions: [1] });
    assert.deepEqual(half.with({ upgrade: undefined }).toJSON(), defineContract(rest).toJSON());
    assert.equal(checkValue(first, half).schema_version, 2);
    assert.equal(checkValue(first, half.with({ upgrade: { 2: upgrade[2] } })).schema_version, 10);
    assert.equal(checkValue(first, half.with({ upgrade: undefined })).schema_version, 1);
  });

  test('a throw is a refusal on both sides, and a promise or nothing is a TypeError', () => {
    const upgrading = (run) => defineContract({ ...definition, upgrade: { 1: run } });
    const throwing = upgrading(() => toCount(SECRET));
    const results = [
      tryEncodeForPublish(first, throwing),
      tryDecodeForConsume(JSON.stringify(first), throwing),
    ];
    for (const { error } of results) {
      assert.equal(error.message, 'invoice: the message cannot be upgraded to version 2');
      assert.ok(error.revealCause() instanceof RangeError);
    }
    for (const run of [async () => toCount(SECRET), () => {}]) {
      assert.throws(() => checkValue(first, upgrading(run)), TypeError);
    }
  });

  test('a mistake in it fails at definition', () => {
    const mistakes = [
      [{ 3: Object }, /3, which is not in versions/],
      [{ 10: Object }, /no later version/],
      [{ 1: {} }, /must be a function/],
      [[Object], /must be an object of functions/],
    ];
    for (const [upgrade, message] of mistakes) {
      assert.throws(() => defineContract({ ...definition, upgrade }), {
        name: /must be/.test(message.source) ? 'TypeError' : 'ContractDefinitionError',
        message,
      });
    }
  });
});

test('a key that a transform made from a value stays out of the error', () => {
  const byCard = (rows) => Object.fromEntries(rows.map(({ card, cents }) => [card, { cents }]));
  const rows = z.array(z.object({ card: z.string(), cents: z.number() })).transform(byCard);
  const totals = z.record(z.string(), z.object({ cents: z.int() }));
  const body = JSON.stringify({ rows: [{ card: SECRET, cents: 1.5 }] });
  const { error } = tryDecodeForConsume(body, define(z.object({ rows: rows.pipe(totals) })));
  assert.equal(error.issues[0].path, '/rows');
  assert.doesNotMatch(inspect(error), new RegExp(SECRET));
});

test("a field at a pipe's end is named, though the message does not show it", () => {
  const inner = z
    .string()
    .transform((text) => JSON.parse(text))
    .pipe(z.object({ id: z.string() }));
  const { error } = tryDecodeForConsume('{"inner":"{}"}', define(z.object({ inner })));
  assert.equal(error.issues[0].path, '/inner/id');
});

test('a message cannot make a schema seem asynchronous', () => {
  const contract = define(z.string().transform((text) => BigInt(text)));
  assert.equal(tryDecodeForConsume('"synchronous parse"', contract).error.code, 'SCHEMA_VIOLATION');
});
