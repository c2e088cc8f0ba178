import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, userReminder } from 'queue-contract';
import { z } from 'zod';
import { decodeJob, identify, identifyRefused } from '../../pkg/esm/boundary/identity.js';
import { readFixture } from '../support/fixtures.mjs';

process.removeAllListeners('warning');

const bytes = (message) => Buffer.from(JSON.stringify(message));
const text = '2030-01-31T12:00:00.000Z';
const versions = {
  1: z.object({ id: z.string().toUpperCase(), user: z.bigint(), at: z.date() }),
  2: z.object({ ref: z.object({ id: z.string() }), owners: z.tuple([z.string()]) }),
};
const definition = {
  name: 'invoice',
  versions,
  idempotencyKey: { 1: ['id'], 2: ['/ref/id'] },
  subject: { 1: 'user', 2: '/owners/0' },
  auditFields: ['/at'],
};
const contract = defineContract({
  ...definition,
  parse: true,
  upgrade: { 1: ({ id }) => ({ ref: { id }, owners: ['someone else'] }) },
});
const first = { at: text, id: 'a', schema_version: 1, user: '7' };
const second = { schema_version: 2, ref: { id: 'a' }, owners: ['7'] };

test('key, subject and content come from the wire, wherever each version has them', () => {
  const [old, current] = [first, second].map((message) => decodeJob(bytes(message), contract));
  assert.deepEqual(old.value, { ref: { id: 'A' }, owners: ['someone else'] });
  assert.deepEqual([old.sent, old.content, old.comparable], [first, bytes(first), bytes(first)]);
  for (const { key, subjects } of [old, current]) assert.deepEqual([key, subjects], [['a'], ['7']]);
  assert.deepEqual(
    [old.identifiers, current.identifiers],
    [{ id: 'a', '/at': text }, { '/ref/id': 'a' }],
  );
  assert.deepEqual([contract.idempotencyKey, contract.subject], [['/ref/id'], '/owners/0']);
  assert.deepEqual(defineContract(contract.toJSON()).toJSON().subject, definition.subject);
});

test('a command is identified as it will be on the wire', () => {
  const { subjects, identifiers } = identify({ ...first, user: 7n, at: new Date(text) }, contract);
  assert.deepEqual([subjects, identifiers], [['7'], { id: 'a', '/at': text }]);
});

test("a refused message has the subjects under every version's field", () => {
  const refused = bytes({ ...first, schema_version: 9, owners: [8], ref: { id: 'b' } });
  assert.equal(decodeJob(refused, contract).error.code, 'UNSUPPORTED_VERSION');
  const { version, key, subjects } = identifyRefused(refused, contract);
  assert.deepEqual([version, key, subjects], [9, ['b'], ['7', 8]]);
  const nothing = { version: undefined, key: undefined, subjects: [], identifiers: {} };
  for (const body of ['{"user":', 'null', '"user"']) {
    assert.deepEqual(identifyRefused(Buffer.from(body), userReminder), nothing);
  }
});

test("a top-level field of a pointer's name wins, and only a message's own members count", () => {
  const literal = defineContract({
    name: 'a',
    schema: { required: ['/id'] },
    idempotencyKey: ['/id'],
    auditFields: ['/list/length', '/constructor/name', '/a~1b/~0'],
  });
  const { key, identifiers } = decodeJob(
    bytes({ '/id': 1, id: 2, list: [], 'a/b': { '~': 3 } }),
    literal,
  );
  assert.deepEqual([key, identifiers], [[1], { '/id': 1, '/a~1b/~0': 3 }]);
});

for (const { name, contract: file, message, comparable } of readFixture('comparable.json')) {
  test(`comparable.json: ${name}`, () => {
    const job = decodeJob(Buffer.from(message), defineContract(file));
    assert.equal(job.comparable.toString(), comparable);
    assert.deepEqual(JSON.parse(job.content), JSON.parse(message));
  });
}

const ref = (inner) => ({ 1: versions[1], 2: z.object({ ref: inner }) });
const mistakes = [
  [
    { versions: ref(z.object({ id: z.string().optional() })) },
    /version 2: .*"\/ref\/id".*must require/,
  ],
  [{ versions: ref(z.object({ id: z.string() }).nullable()) }, /must require/],
  [{ versions: ref(z.object({ id: z.string() }).optional()) }, /must require/],
  [{ idempotencyKey: { 1: ['id'], 2: ['/owners/1'] } }, /must require/],
  [{ idempotencyKey: { 1: ['id'] } }, /idempotencyKey has no entry for version 2/],
  [{ subject: { 1: 'a', 2: 'b', 3: 'c' } }, /subject has the key "3", which is not in versions/],
  [{ subject: { 1: 'a', 2: ['b'] } }, /subject must be a field name/],
  [{ conflictIgnores: '/at' }, /conflictIgnores must be a list/],
  [{ versionField: '/meta/v', conflictIgnores: ['meta'] }, /the version is always compared/],
  [{ versionField: '/0' }, /not into an array/],
  [{ versionField: '/a'.repeat(65) }, /deeper than/],
  [
    { versionField: '/ref/v', versions: ref(z.strictObject({ id: z.string() })) },
    /must declare the version field/,
  ],
  [
    { versionField: '/ref/v', versions: ref(z.object({ id: z.string(), v: z.literal(1) })) },
    /no message can pass/,
  ],
];

test('a mistake in these options fails at definition', () => {
  for (const [change, message] of mistakes) {
    assert.throws(() => defineContract({ ...definition, ...change }), {
      name: 'ContractDefinitionError',
      message,
    });
  }
});

test('a subject that some version, or every version, lacks gets a warning', () => {
  const warnings = (subject) =>
    defineContract({ ...definition, subject }).warnings.filter((it) => it.includes('subject'));
  assert.deepEqual(warnings(definition.subject), []);
  assert.match(warnings('user').join(), /^version 2: .*give subject for each version$/);
  assert.deepEqual(warnings('/ref/user'), ['subject names "/ref/user", which no schema declares']);
});
