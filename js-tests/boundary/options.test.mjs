// defineContract's options. The fixtures show what each does to a message.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  MAX_MESSAGE_BYTES,
  tryDecodeForConsume,
  tryEncodeForPublish,
  userReminder,
  weeklyDigest,
} from 'queue-contract';
import { anything, digest } from './samples.mjs';

const MISTAKES = [
  [{ name: '' }, /name is required/],
  [{ versions: {} }, /at least one version/],
  [{ schema: {} }, /either versions or schema/],
  [{ versions: { v1: {} } }, /"v1".*whole number/],
  [{ versionField: '' }, /versionField must not be empty/],
  [{ defaultVersion: 2 }, /defaultVersion is 2/],
  [{ publishVersions: [1, 3] }, /publishVersions has 3/],
  [{ idempotencyKey: [] }, /at least one field/],
  [{ idempotencyKey: ['id', 'id'] }, /"id" twice/],
  [{ maxBytes: 0 }, /maxBytes must be from 1/],
  [{ maxBytes: 2 ** 24 + 1 }, /16 MiB/],
];
const ILL_TYPED = [
  [{ idempotencyKey: 'id' }, /idempotencyKey must be a list/],
  [{ maxBytes: Infinity }, /maxBytes must be a whole number/],
  [{ maxBytes: '256kb' }, /maxBytes must be a whole number/],
  [{ formats: true }, /'assert' or 'ignore'/],
  [{ unknownFields: 'strip' }, /'schema', 'reject-on-publish'/],
  [{ maxbytes: 10 }, /no option "maxbytes"/],
  [{ subject: (message) => message.id }, /subject cannot be a function/],
  [{ subject: { 1: (message) => message.id } }, /subject cannot be a function/],
  [{ idempotencyKey: [() => 'id'] }, /idempotencyKey cannot be a function/],
  [{ idempotencykey: () => ['id'] }, /idempotencykey cannot be a function/],
  [{ upgrade: () => {} }, /upgrade must be an object of functions/],
  [{ parse: 'yes' }, /parse must be true or false/],
  [{ strict: 'no' }, /strict must be true or false/],
  [{ formerNames: 'order' }, /formerNames must be a list/],
];

test('an unknown or ill-typed option is a TypeError, also in with()', () => {
  const definition = { name: 'c', versions: { 1: { required: ['id'] } } };
  for (const [change, message] of ILL_TYPED) {
    const expected = { name: 'TypeError', message };
    assert.throws(() => defineContract({ ...definition, ...change }), expected);
    assert.throws(() => defineContract(definition).with(change), expected);
  }
});

test('a contract that is given as undefined is a TypeError, and is not weeklyDigest', () => {
  const body = encodeForPublish(digest);
  const calls = [
    ...[encodeForPublish, tryEncodeForPublish, checkValue].map((call) => [call, digest]),
    ...[decodeForConsume, tryDecodeForConsume].map((call) => [call, body]),
  ];
  for (const [call, message] of calls) {
    assert.ok(call(message));
    assert.throws(() => call(message, undefined), { name: 'TypeError', message: /is undefined/ });
  }
});

test('a wrong option fails at definition, and is named', () => {
  for (const [change, message] of MISTAKES) {
    const definition = { name: 'c', versions: { 1: { required: ['id'] } }, ...change };
    assert.throws(() => defineContract(definition), { name: 'ContractDefinitionError', message });
  }
});

test('with() merges versions, replaces the rest, and leaves its original alone', () => {
  const derived = weeklyDigest.with({
    maxBytes: 1 << 20,
    versions: { 2: { required: ['customer_id', 'job_id'] } },
  });
  const large = { ...digest, t: 'x'.repeat(MAX_MESSAGE_BYTES) };
  for (const value of [large, { ...large, schema_version: 2 }]) {
    assert.deepEqual(decodeForConsume(encodeForPublish(value, derived), derived), value);
    assert.equal(tryEncodeForPublish(value).ok, false);
  }
});

test('a contract file defines an equal contract', () => {
  for (const contract of [weeklyDigest, userReminder, anything]) {
    const file = JSON.stringify(contract);
    assert.deepEqual(defineContract(JSON.parse(file)), contract);
    assert.equal(JSON.stringify(defineContract(JSON.parse(file))), file);
  }
});

test('the highest limit is exact on both sides', () => {
  const limit = 16 << 20;
  const roomy = anything.with({ maxBytes: limit });
  const fits = ['é', 'x'.repeat(limit - 11), 1];
  const body = encodeForPublish(fits, roomy);
  assert.equal(body.length, limit);
  assert.deepEqual(decodeForConsume(body, roomy), fits);
  assert.equal(tryEncodeForPublish([...fits, 2], roomy).error.code, 'MESSAGE_TOO_LARGE');
});
