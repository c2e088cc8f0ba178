import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { defineContract, tryEncodeForPublish } from 'queue-contract';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';

process.removeAllListeners('warning');

const inZod = (a) => z.object({ a });
const inArkType = (a) => type({ a });
const inValibot = (a) => toStandardJsonSchema(v.object({ a }));
const inTypeBox = (a) => Type.Object({ a });
const inJsonSchema = (a) => ({ type: 'object', properties: { a } });
const text = (...actions) => v.pipe(v.string(), ...actions);
const define = (schema, options) =>
  defineContract({ name: 'order', versions: { 2: schema }, ...options });

const lostRules = [
  ['zod refine', inZod(z.string().refine(Boolean).optional()), /refine\(\)/],
  ['zod superRefine', inZod(z.number().superRefine(() => {})), /refine\(\)/],
  ['zod trim', inZod(z.string().trim()), /trim\(\)/],
  ['zod coerce', inZod(z.coerce.number()), /coerce/],
  ['zod regex flags', inZod(z.string().regex(/^a/i)), /flags \(i\)/],
  ['zod transform', inZod(z.string().transform(Number)), /transform\(\)/],
  ['zod pipe', inZod(z.string().pipe(z.email())), /pipe\(\)/],
  ['zod catch', inZod(z.string().catch('x')), /catch\(\)/],
  ['zod default', inZod(z.string().default('x')), /default is not filled in/],
  ['zod url', inZod(z.url()), /"uri" is checked only with formats: 'assert'/],
  ['zod sticky regex', inZod(z.string().regex(/a/y)), /flags \(y\)/],
  ['zod httpUrl', inZod(z.httpUrl()), /protocol and hostname/],
  ['zod stringFormat', inZod(z.stringFormat('sku', Boolean)), /"sku" check is not enforced/],
  ['zod jwt', inZod(z.jwt()), /"jwt" check is not enforced/],
  ['zod url before a pattern', inZod(z.url().regex(/^https:/)), /"url" check is not enforced/],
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
  ['ArkType narrow', inArkType(type('string').narrow(Boolean)), /narrow\(\)/],
  ['ArkType morph', inArkType('string.trim'), /morph/],
  ['ArkType regex flags', inArkType(/^a/i), /flags/],
  ['Valibot check', inValibot(text(v.check(Boolean))), /"check"/],
  ['Valibot transform', inValibot(text(v.transform(Number), v.number())), /"transform"/],
  ['Valibot fallback', inValibot(v.fallback(v.string(), 'x')), /fallback\(\)/],
  ['Valibot base64', inValibot(text(v.base64())), /"base64" is not checked/],
  ['Valibot email', inValibot(text(v.email())), /"email" is checked only with/],
  ['TypeBox Refine', inTypeBox(Type.Refine(Type.String(), Boolean)), /Refine\(\)/],
  ['TypeBox regex flags', inTypeBox(Type.String({ pattern: /^a/i })), /flags \(i\)/],
  [
    'TypeBox 0.34 Transform',
    OldType.Object({ a: OldType.Transform(OldType.String()).Decode(Number).Encode(String) }),
    /codec/,
  ],
  ['a misspelled keyword', inJsonSchema({ type: 'string', maxLenght: 5 }), /"maxLenght"/],
  ["OpenAPI's nullable", inJsonSchema({ type: 'string', nullable: true }), /"nullable"/],
  ['an unknown format', inJsonSchema({ type: 'string', format: 'phone' }), /"phone"/],
];

for (const [rule, schema, expected] of lostRules) {
  test(`a warning names the version and the place of ${rule}`, () => {
    const { warnings } = define(schema);
    assert.match(warnings[0] ?? '', /version 2: at #\/properties\/a: /);
    assert.match(warnings[0], expected);
    assert.doesNotMatch(JSON.stringify(define(schema)), /x-queue-contract/);
  });
}

test('schemas that are enforced in full get no warning', () => {
  const schemas = [
    z.object({ a: z.email(), b: z.uuid(), c: z.iso.datetime().describe('When'), default: z.int() }),
    inZod(z.string().startsWith('a').endsWith('z').regex(/b/u)),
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

test('a format that is ignored by default has a warning, however the contract came about', () => {
  const raw = inJsonSchema({ type: 'string', format: 'email' });
  const contracts = [
    defineContract({ name: 'order', versions: { 2: raw, 3: inZod(z.string()) } }),
    define(raw).with({ versions: { 3: inZod(z.string()) } }),
    define(inZod(z.string())).with({ versions: { 2: raw } }),
    define(inZod(z.string())).with({ versions: { 2: inZod(z.url()) } }),
    define(inZod(z.url())).with({ maxBytes: 1000 }).with({ name: 'other' }),
  ];
  const message = { schema_version: 2, a: 'no address' };
  for (const contract of contracts) {
    assert.equal(tryEncodeForPublish(message, contract).ok, true);
    assert.match(contract.warnings.join('\n'), /^version 2: at #\/properties\/a: the format .*$/);
    const asserting = contract.with({ formats: 'assert' });
    assert.deepEqual([tryEncodeForPublish(message, asserting).ok, asserting.warnings], [false, []]);
  }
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
  defineContract({ name: 'refund', schema: z.string().refine(Boolean) });
  assert.match((await emitted)[0].message, /refund.*refine\(\) is not enforced/s);
});
