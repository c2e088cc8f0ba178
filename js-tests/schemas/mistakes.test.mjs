import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Type as OldType } from '@sinclair/typebox';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { type } from 'arktype';
import { Schema } from 'effect';
import { ContractDefinitionError, defineContract, weeklyDigest } from 'queue-contract';
import * as v from 'valibot';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';

const withField = (a) => ({ type: 'object', properties: { a } });
const circular = withField({});
circular.properties.a = circular;

const mistakes = [
  ['a misspelled type', withField({ type: 'strng' }), /at #\/properties\/a\/type/],
  ['required as a boolean', withField({ required: true }), /at #\/properties\/a\/required/],
  ['a broken pattern', withField({ pattern: '(' }), /at #\/properties\/a/],
  ['a $ref to nothing', withField({ $ref: '#/$defs/money' }), /at #\/properties\/a\/\$ref/],
  ['a remote $ref', withField({ $ref: 'https://example.com/a.json' }), /a\/\$ref.*not in refs/],
  ['a RegExp', withField({ pattern: /a/ }), /at #\/properties\/a\/pattern: a RegExp is not JSON/],
  ['Infinity', withField({ maximum: Infinity }), /a\/maximum: Infinity is not JSON/],
  ['a schema that contains itself', circular, /at #\/properties\/a: .*use \$ref/],
  ['no schema', undefined, /a schema must be/],
  ['a contract in place of its schema', weeklyDigest, /take versions\[n\]/],
  ['a zod shape without z.object()', { a: z.string() }, /at #\/a: a zod schema cannot stand/],
  ['a closed schema without the version field', z.strictObject({}), /"schema_version"/],
  ["another version's number", z.object({ schema_version: z.literal(1) }), /no message can pass/],
  ['a bare Effect schema', Schema.Struct({}), /toStandardSchemaV1/],
  [
    'z.map()',
    z.object({ a: z.map(z.string(), z.int()) }),
    /at #\/properties\/a: z.map\(\) has no form/,
  ],
  ["zod 3's Set", z3.object({ a: z3.set(z3.string()) }), /at #\/properties\/a: z.set\(\)/],
  ["ArkType's Map", type({ a: 'Map' }), /at #\/properties\/a: .*class instance/],
  [
    'v.set()',
    toStandardJsonSchema(v.object({ a: v.set(v.string()) })),
    /at #\/properties\/a: .*"set"/,
  ],
  ["TypeBox's Symbol", OldType.Object({ a: OldType.Symbol() }), /at #\/properties\/a\/type/],
];

for (const [mistake, schema, expected] of mistakes) {
  test(`${mistake} fails at definition, naming the version and the place`, () => {
    assert.throws(
      () => defineContract({ name: 'order', versions: { 1: {}, 2: schema } }),
      (error) => {
        assert.ok(error instanceof ContractDefinitionError);
        assert.match(error.message, /version 2: /);
        assert.match(error.message, expected);
        return true;
      },
    );
  });
}

test('a key field that one version makes optional fails at definition', () => {
  const versions = { 1: z.object({ id: z.string() }), 2: z.object({ id: z.string().optional() }) };
  const define = () => defineContract({ name: 'order', versions, idempotencyKey: ['id'] });
  assert.throws(define, /version 2: .*"id"/);
});

test('a description and an owner are text, which the contract file keeps', () => {
  const about = { description: 'Asks for a payment.', owner: 'Billing' };
  const derived = defineContract({ name: 'order', schema: true, ...about }).with({ maxBytes: 9 });
  const { description, owner } = defineContract(derived.toJSON()).toJSON();
  assert.deepEqual({ description, owner }, about);
  assert.throws(() => derived.with({ owner: ['Billing'] }), /owner must be a string/);
});

test('what only the library can check fails at definition under parse: false', () => {
  const define = () => defineContract({ name: 'a', schema: z.array(z.custom()), parse: false });
  assert.throws(define, /at #\/items: z.custom\(\) .*parse: true/);
});
