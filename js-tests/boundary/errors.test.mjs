import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { inspect } from 'node:util';
import {
  ContractDefinitionError,
  decodeForConsume,
  defineContract,
  InvalidMessageError,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { z } from 'zod';
import { anything, digest } from './samples.mjs';

const required = createRequire(import.meta.url)('queue-contract');
const refuse = (schema, value) =>
  tryDecodeForConsume(JSON.stringify(value), defineContract({ name: 'c', schema })).error;
const places = ({ issues }) => issues.map(({ path, keyword }) => `${keyword} ${path}`);

test('no error holds a value from the payload', () => {
  const [word, number] = ['hunter2-secret', 31_415_926];
  const violations = [
    [{ type: 'number' }, word],
    [{ const: 'a' }, word],
    [{ enum: ['a', 'b'] }, word],
    [{ maxLength: 1 }, word],
    [{ pattern: '^a$' }, word],
    [{ format: 'email' }, word],
    [{ maximum: 1 }, number],
    [{ multipleOf: 7 }, number],
    [{ not: {} }, word],
    [{ uniqueItems: true }, [word, word]],
    [{ contains: { type: 'null' } }, [word]],
    [{ unevaluatedItems: false }, [word]],
    [{ anyOf: [{ type: 'null' }, { maxLength: 1 }] }, word],
    [{ oneOf: [{}, {}] }, word],
  ];
  const bodies = [
    word,
    `{"a":"${word}"`,
    `{"${word}" "x"}`,
    `{"a":1,"${word}"}`,
    `{"a":"${word}","a":1}`,
    `["${word}\\ud800"]`,
    `[${number}${number}${number}]`,
    JSON.stringify(JSON.stringify({ a: word })),
    JSON.stringify({ ...digest, schema_version: number }),
    JSON.stringify({ ...digest, schema_version: word }),
  ];
  const errors = [
    ...violations.map(([schema, value]) => refuse({ properties: { a: schema } }, { a: value })),
    ...bodies.map((body) => tryDecodeForConsume(body).error),
    tryEncodeForPublish({ ...digest, a: word.repeat(20_000) }).error,
    tryEncodeForPublish({ ...digest, a: BigInt(number) }).error,
  ];
  for (const error of errors) {
    assert.ok(error instanceof InvalidMessageError);
    assert.doesNotMatch(inspect(error, { depth: 9, showHidden: true }), /hunter2|31415926/);
  }
});

test('a key cannot put a new line or a control code into the message', () => {
  const { message } = refuse({ additionalProperties: false }, { 'a\n\x1b[2Jb': 1 });
  assert.equal(message, 'c: /a\\u000a\\u001b[2Jb is not a field of this contract');
});

test("a library's long pattern is reported by the name of its format", () => {
  const schema = z.object({ to: z.email(), id: z.uuid(), code: z.string().startsWith('INV') });
  const { issues } = refuse(schema, { to: 'a', id: 'b', code: 'c' });
  assert.deepEqual(issues.map(({ message }) => message).sort(), [
    'must be a valid email',
    'must be a valid uuid',
    'must match the pattern ^INV',
  ]);
});

test('a message without a version is pointed to defaultVersion', () => {
  assert.match(tryDecodeForConsume('{}').error.hint, /defaultVersion/);
});

test('a flood of violations gives the first twenty, and only real ones', () => {
  const flood = Array(130_000).fill(0);
  const strings = { type: 'array', items: { type: 'string' } };
  const first = (prefix) => Array.from({ length: 20 }, (_, at) => `type ${prefix}/${at}`);
  assert.deepEqual(places(refuse(strings, flood)), first(''));
  assert.deepEqual(places(refuse({ anyOf: [strings, { type: 'null' }] }, flood)), first(''));

  const words = refuse({ items: { pattern: '^a' } }, Array(1000).fill('b'));
  assert.deepEqual(
    places(words),
    first('').map((place) => place.replace('type', 'pattern')),
  );

  const key = 'k'.repeat(100_000);
  const beneath = refuse({ additionalProperties: strings }, { [key]: flood.slice(0, 80_000) });
  assert.deepEqual(places(beneath), first(`/${'k'.repeat(64)}`));
});

test('a pattern that runs into the backtracking limit refuses the message, also under not', () => {
  const pattern = '^(?=a)(a+)+\\1$';
  const nearMiss = `${'a'.repeat(60)}b`;
  const error = refuse({ properties: { a: { pattern } } }, { a: nearMiss });
  assert.deepEqual([error.code, error.issues[0].path], ['SCHEMA_VIOLATION', '/a']);
  assert.match(error.message, /backtracking limit/);
  const schemas = [
    [{ pattern }, nearMiss],
    [{ items: { pattern } }, [nearMiss, nearMiss]],
    [{ propertyNames: { pattern } }, { [nearMiss]: 1 }],
    [{ anyOf: [{ pattern }, { type: 'null' }] }, nearMiss],
    [{ not: { pattern } }, nearMiss],
    [{ patternProperties: { [pattern]: false }, additionalProperties: false }, { [nearMiss]: 1 }],
  ];
  for (const [schema, value] of schemas) {
    assert.equal(refuse(schema, value)?.code, 'SCHEMA_VIOLATION', JSON.stringify(schema));
  }
});

test('instanceof and contracts hold between the ESM and the CJS build', () => {
  assert.notEqual(required.InvalidMessageError, InvalidMessageError);
  assert.throws(() => required.decodeForConsume('{'), InvalidMessageError);
  assert.throws(() => decodeForConsume('{'), required.InvalidMessageError);
  assert.throws(() => required.defineContract({}), ContractDefinitionError);
  assert.ok(!(new Error('a') instanceof InvalidMessageError));
  assert.deepEqual(required.decodeForConsume('[1]', anything), [1]);
});

test('a thrown refusal has stack frames, and one that tryDecodeForConsume returns has none', () => {
  const limit = Error.stackTraceLimit;
  const { error } = tryDecodeForConsume('{');
  assert.equal(error.stack, `InvalidMessageError: ${error.message}`);
  assert.equal(Error.stackTraceLimit, limit);
  assert.throws(() => decodeForConsume('{'), { stack: /errors\.test\.mjs/ });
  assert.match(tryEncodeForPublish({}).error.stack, /errors\.test\.mjs/);
});
