import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { defineContract, tryEncodeForPublish, weeklyDigest } from 'queue-contract';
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
  ['ArkType narrow', inArkType(type('string').narrow(Boolean)), /narrow\(\)/],
  ['ArkType morph', inArkType('string.trim'), /morph/],
  ['ArkType regex flags', inArkType(/^a/i), /flags/],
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
    inValibot(text(v.minLength(1), v.regex(/a/))),
    inTypeBox(Type.Tuple([Type.String({ format: 'email', default: 'a@example.com' })])),
  ];
  for (const schema of schemas) assert.deepEqual(define(schema).warnings, []);
});

test('choosing a setting for formats ends the warning about them', () => {
  for (const formats of ['assert', 'ignore']) {
    assert.deepEqual(define(inZod(z.url()), { formats }).warnings, []);
  }
});

test("a zod version does not silently switch off another version's formats", () => {
  const raw = { ...inJsonSchema({ type: 'string', format: 'email' }) };
  const mixed = [
    define(raw).with({ versions: { 3: inZod(z.string()) } }),
    defineContract({ name: 'order', versions: { 2: raw, 3: inZod(z.string()) } }),
  ];
  for (const contract of mixed) {
    const isEnforced = !tryEncodeForPublish({ schema_version: 2, a: 'nobody' }, contract).ok;
    assert.ok(isEnforced || contract.warnings.some((warning) => /format/.test(warning)));
  }
});

test('a zod version added to a built-in contract accepts the URLs that zod accepts, or warns', () => {
  const schema = z.object({ job_id: z.string(), customer_id: z.string(), a: z.url() });
  const contract = weeklyDigest.with({ versions: { 2: schema } });
  const message = { schema_version: 2, job_id: 'a', customer_id: 'b', a: 'not a url' };
  assert.equal(tryEncodeForPublish(message, contract).ok, contract.warnings.length > 0);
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
