// Under parse: false, each rule that is not enforced has a warning.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { type as oldType } from 'arktype-2';
import { defineContract, tryEncodeForPublish } from 'queue-contract';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { z as z42 } from 'zod-4.2';

process.removeAllListeners('warning');

const inZod = (a) => z.object({ a });
const inArkType = (a) => type({ a });
const inValibot = (a) => toStandardJsonSchema(v.object({ a }));
const inTypeBox = (a) => Type.Object({ a });
const inJsonSchema = (a) => ({ type: 'object', properties: { a } });
const text = (...actions) => v.pipe(v.string(), ...actions);
const define = (schema, options) =>
  defineContract({ name: 'order', versions: { 2: schema }, parse: false, ...options });

const lostRules = [
  ['zod refine', inZod(z.string().refine(Boolean).optional()), /refine\(\)/],
  ['zod superRefine', inZod(z.number().superRefine(() => {})), /refine\(\)/],
  ['zod trim', inZod(z.string().trim()), /trim\(\)/],
  ['zod coerce', inZod(z.coerce.number()), /coerce/],
  ['zod regex flags', inZod(z.string().regex(/^a/m)), /flags \(m\)/],
  ['zod transform', inZod(z.string().transform(Number)), /transform\(\)/],
  ['zod pipe', inZod(z.string().pipe(z.email())), /pipe\(\)/],
  ['zod catch', inZod(z.string().catch('x')), /catch\(\)/],
  ['zod default', inZod(z.string().default('x')), /default is not filled in/],
  ['zod url', inZod(z.url()), /"uri" is checked only with formats: 'assert'/],
  ['zod httpUrl', inZod(z.httpUrl()), /protocol and hostname/],
  ['zod stringFormat', inZod(z.stringFormat('sku', Boolean)), /"sku" check is not enforced/],
  ['zod jwt', inZod(z.jwt()), /"jwt" check is not enforced/],
  ['zod url before a pattern', inZod(z.url().regex(/^https:/)), /"uri" is checked only/],
  [
    'zod url after a pattern',
    inZod(
      z
        .string()
        .regex(/^https:/)
        .url(),
    ),
    /"uri" is checked only/,
  ],
  ['zod ipv6', inZod(z.ipv6()), /only approximated/],
  ['zod cidrv6', inZod(z.cidrv6()), /only approximated/],
  ['zod creditCard', inZod(z.creditCard()), /only approximated/],
  ['zod iban', inZod(z.iban()), /only approximated/],
  ['zod check on a union', inZod(z.int().or(z.null()).check(z.gte(3))), /"minimum"/],
  ["a zod date's bounds", inZod(z.date().min(new Date(0))), /"minimum"/],
  ['zod int64', inZod(z.int64()), /"int64"/],
  ['a zod default that is a big integer', inZod(z.bigint().default(1n)), /default is not filled/],
  [
    'a zod intersection with a closed side',
    inZod(
      z
        .strictObject({ b: z.int() })
        .describe('B')
        .and(z.object({ c: z.int() })),
    ),
    /intersection/,
  ],
  [
    'a zod intersection with a named closed side',
    inZod(
      z
        .strictObject({ b: z.int() })
        .meta({ id: 'B' })
        .and(z.object({ c: z.int() })),
    ),
    /intersection/,
  ],
  ['zod looseRecord', inZod(z.looseRecord(z.string().min(2), z.int())), /looseRecord/],
  ['ArkType string.json', inArkType('string.json'), /checked by code/],
  ["an ArkType date's bounds", inArkType("Date > d'2020-01-01'"), /"after"/],
  ['ArkType 2 regex flags', oldType({ a: /x./s }), /flags \(s\)/],
  ['Valibot email beside a regex', inValibot(text(v.email(), v.regex(/a/))), /"email" is checked/],
  ['a Valibot pipe in a pipe', inValibot(text(text(v.minLength(2)))), /second schema/],
  ['a Valibot pipe from unknown', inValibot(v.pipe(v.unknown(), v.string())), /second schema/],
  ["a Valibot date's bounds", inValibot(v.pipe(v.date(), v.minValue(new Date(0)))), /"minimum"/],
  ["a TypeBox big integer's bounds", inTypeBox(Type.BigInt({ minimum: 1n })), /bounds/],
  ['ArkType narrow', inArkType(type('string').narrow(Boolean)), /narrow\(\)/],
  ['ArkType morph', inArkType('string.trim'), /morph/],
  ['ArkType regex flags', inArkType(/^a/m), /flags/],
  ['Valibot check', inValibot(text(v.check(Boolean))), /"check"/],
  ['Valibot transform', inValibot(text(v.transform(Number), v.number())), /"transform"/],
  ['Valibot fallback', inValibot(v.fallback(v.string(), 'x')), /fallback\(\)/],
  ['Valibot email', inValibot(text(v.email())), /"email" is checked only with/],
  ['TypeBox Refine', inTypeBox(Type.Refine(Type.String(), Boolean)), /Refine\(\)/],
  ['TypeBox regex flags', inTypeBox(Type.String({ pattern: /^a/i })), /flags \(i\)/],
  [
    'TypeBox 0.34 Transform',
    OldType.Object({ a: OldType.Transform(OldType.String()).Decode(Number).Encode(String) }),
    /codec/,
  ],
  ['an unknown keyword', inJsonSchema({ type: 'string', trim: true }), /"trim"/],
  ['an unknown format', inJsonSchema({ type: 'string', format: 'phone' }), /"phone"/],
];

for (const [rule, schema, expected] of lostRules) {
  test(`a warning names the version and the place of ${rule}`, () => {
    const { warnings } = define(schema);
    assert.match(warnings[0] ?? '', /version 2: at #\/properties\/a[:/]/);
    assert.match(warnings[0], expected);
  });
}

test('schemas that are enforced in full get no warning', () => {
  const schemas = [
    z.object({ a: z.email(), b: z.uuid(), c: z.iso.datetime().describe('When'), default: z.int() }),
    inZod(z.string().startsWith('a').endsWith('z').regex(/b/u)),
    inZod(z.tuple([z.date(), z.coerce.bigint()]).optional()),
    inZod(z.tuple([z.int().optional()], z.int())),
    inZod(
      z
        .object({ b: z.int() })
        .describe('B')
        .and(z.object({ c: z.int() })),
    ),
    inZod(z.looseRecord(z.string().regex(/^b/), z.int())),
    inZod(z.string().regex(/^a/i).regex(/a/y).optional().check(z.minLength(3))),
    z42.object({ a: z42.tuple([z42.int()], z42.int()) }),
    inValibot(text(v.base64())),
    inValibot(v.pipe(v.date(), v.description('When'))),
    type({ a: 'string.email', b: 'string.uuid', 'c?': 'string | undefined' }),
    inValibot(text(v.minLength(1), v.regex(/a/), v.brand('Id'), v.readonly())),
    inTypeBox(Type.Tuple([Type.String({ format: 'email', default: 'a@example.com' })])),
  ];
  for (const schema of schemas) assert.deepEqual(define(schema).warnings, []);
});

test('choosing a setting for formats ends the warning about them', () => {
  for (const formats of ['assert', 'ignore']) {
    assert.deepEqual(define(inZod(z.url()), { formats }).warnings, []);
  }
});

test("zod's own formats, which it exports with a pattern, are not reported as unknown", () => {
  const schema = z.object({ a: z.e164(), b: z.string().startsWith('a'), c: z.base64() });
  assert.deepEqual(define(schema, { formats: 'assert' }).warnings, []);
});

test('formats are settled for each schema, however the contract came about', () => {
  const raw = inJsonSchema({ type: 'string', format: 'email' });
  const contracts = [
    defineContract({ name: 'order', versions: { 2: raw, 3: inZod(z.string()) } }),
    define(raw).with({ versions: { 3: inZod(z.string()) } }),
    define(inZod(z.string())).with({ versions: { 2: raw } }),
  ];
  const message = { schema_version: 2, a: 'no address' };
  for (const contract of contracts) {
    assert.deepEqual([tryEncodeForPublish(message, contract).ok, contract.warnings], [false, []]);
  }
  const url = define(raw).with({ versions: { 2: inZod(z.url()) } });
  assert.equal(tryEncodeForPublish(message, url).ok, true);
  assert.match(url.warnings.join('\n'), /^version 2: at #\/properties\/a: the format .*$/);
  const asserting = url.with({ formats: 'assert' });
  assert.deepEqual([tryEncodeForPublish(message, asserting).ok, asserting.warnings], [false, []]);
});

test('a warning stays with its schema', () => {
  const refined = inZod(z.string().refine(Boolean));
  const contract = define({ $ref: 'part' }, { refs: { part: refined } }).with({
    versions: { 3: refined },
  });
  const places = ({ warnings }) => warnings.map((warning) => warning.split(':')[0]);
  assert.deepEqual(places(contract), ['version 3', 'refs["part"]']);
  assert.deepEqual(places(contract.with({ versions: { 3: {} } })), ['refs["part"]']);
  assert.deepEqual(places(define(contract.versions[3])), ['version 2']);
});

test('a contract does not change with the objects that defined it', () => {
  const [schema, idempotencyKey] = [{ required: ['a'] }, ['a']];
  const contract = define(schema, { idempotencyKey });
  const before = contract.toJSON();
  schema.required.push('b');
  idempotencyKey.push('b');
  assert.throws(() => contract.versions[2].required.push('b'), TypeError);
  assert.deepEqual(contract.with({}).toJSON(), before);
});

test('both of two ArkType patterns are enforced', () => {
  const contract = defineContract({ name: 'text', schema: type(/^a/).and(/z$/) });
  const verdicts = ['az', 'a', 'z'].map((value) => tryEncodeForPublish(value, contract).ok);
  assert.deepEqual(verdicts, [true, false, false]);
});

test('warnings reach process.emitWarning', async () => {
  await new Promise(setImmediate);
  const emitted = once(process, 'warning');
  defineContract({ name: 'refund', schema: z.string().refine(Boolean), parse: false });
  assert.match((await emitted)[0].message, /refund.*refine\(\) is not enforced/s);
});

test('without parse, a zod 3 schema says how little of it is enforced', () => {
  const contract = define(z3.object({ a: z3.string().email(), b: z3.enum(['x']).optional() }));
  assert.match(
    contract.warnings.join(),
    /^version 2: at #: with parse: false, only .* types and fields/,
  );
  const verdicts = [{ a: '' }, { a: 1 }, {}, { a: '', b: 'y' }].map(
    (fields) => tryEncodeForPublish({ schema_version: 2, ...fields }, contract).ok,
  );
  assert.deepEqual(verdicts, [true, false, false, false]);
});

test("a zod schema's id may be any text", () => {
  for (const id of ['Line Item', 'Größe 100%', 'a/b#c']) {
    const contract = define(inZod(z.object({ at: z.date() }).meta({ id })));
    const result = (at) => tryEncodeForPublish({ schema_version: 2, a: { at } }, contract);
    assert.ifError(result(new Date()).error);
    assert.equal(result(1).error.issues[0].path, '/a/at');
  }
});

test('a default that a function makes anew stays out of the file, and a fixed one stays in', () => {
  const inEachLibrary = (make) => [
    inZod(z.any().default(make)),
    inZod(z.any().prefault(make)),
    inValibot(v.optional(v.any(), make)),
    type({ a: ['unknown', '=', make] }),
  ];
  const fresh = [
    () => crypto.randomUUID(),
    () => new Date(),
    () => new Date().toISOString(),
    () => Date.now(),
    () => Date.now() + 3_600_000,
    () => Math.floor(Date.now() / 1000) + 3600,
    () => new Date().toISOString().slice(0, 10),
    () => ({ seconds: Math.floor(Date.now() / 1000) }),
  ];
  for (const schema of fresh.flatMap(inEachLibrary)) {
    const { versions, warnings } = define(schema);
    assert.equal('default' in versions[2].properties.a, false);
    assert.match(warnings.join(), /default is not filled in/);
  }
  for (const schema of inEachLibrary(() => ['free'])) {
    assert.deepEqual(define(schema).versions[2].properties.a.default, ['free']);
  }
});
