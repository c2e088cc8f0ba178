import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, userReminder } from 'queue-contract';
import { z } from 'zod';
import { asBytes, decodeJob, encodeJob, NO_IDENTITY } from '../../pkg/esm/internals.js';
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
  upgrade: { 1: ({ id }) => ({ ref: { id }, owners: ['someone else'] }) },
});
const first = { at: text, id: 'a', schema_version: 1, user: '7' };
const second = { schema_version: 2, ref: { id: 'a' }, owners: ['7'] };

test('key, subject and content come from the wire, wherever each version has them', () => {
  const [old, current] = [first, second].map((message) => decodeJob(bytes(message), contract));
  assert.deepEqual(old.value, { ref: { id: 'A' }, owners: ['someone else'] });
  assert.deepEqual([old.content, old.comparable], [bytes(first), bytes(first)]);
  for (const { identity } of [old, current]) {
    assert.deepEqual([identity.key, identity.subjects[0]], [['a'], '7']);
  }
  assert.deepEqual(old.identity.subjects, ['7', 'someone else'], 'and as the handler sees it');
  assert.deepEqual(
    [old.identity.identifiers, current.identity.identifiers],
    [{ id: 'a', '/at': text }, { '/ref/id': 'a' }],
  );
  assert.deepEqual([contract.idempotencyKey, contract.subject], [['/ref/id'], '/owners/0']);
  assert.deepEqual(defineContract(contract.toJSON()).toJSON().subject, definition.subject);
});

test('a command is identified as it will be on the wire', () => {
  const command = { ...first, user: 7n, at: new Date(text) };
  const { subjects, identifiers } = encodeJob(command, contract, asBytes).identity;
  assert.deepEqual([subjects, identifiers], [['7', 'someone else'], { id: 'a', '/at': text }]);
  assert.deepEqual(subjects, decodeJob(bytes(first), contract).identity.subjects);
  for (const refused of [undefined, new Map(), { ...command, more: () => {} }, 'x'.repeat(2e7)]) {
    const { encoded, identity } = encodeJob(refused, contract, asBytes);
    assert.deepEqual([encoded.ok, identity.identifiers.id], [false, refused?.id]);
  }
});

test('a date counts as its instant, to the last digit that is not zero', () => {
  const dated = defineContract({
    name: 'a',
    schema: z.object({ at: z.date() }),
    idempotencyKey: ['at'],
  });
  const read = (at) => decodeJob(bytes({ at }), dated);
  for (const at of ['2030-01-31T12:00:00Z', '2030-01-31t13:00:00.000000+01:00']) {
    const { identity, comparable, spelledComparable } = read(at);
    assert.deepEqual([identity.key, comparable], [[text], bytes({ at: text })]);
    assert.deepEqual([identity.spelledKey, spelledComparable], [[at], bytes({ at })]);
  }
  assert.deepEqual(read('2030-01-31T12:00:00.00010Z').identity.key, ['2030-01-31T12:00:00.0001Z']);
});

test("a refused message has the subjects under every version's field", () => {
  const refused = bytes({ ...first, schema_version: 9, owners: [8], ref: { id: 'b' } });
  const { error, identity } = decodeJob(refused, contract);
  assert.equal(error.code, 'UNSUPPORTED_VERSION');
  assert.deepEqual([identity.version, identity.key, identity.subjects], [9, ['b'], ['7', 8]]);
  for (const body of ['', '{"user":', 'null', '"user"']) {
    const { version, subjects, identifiers } = decodeJob(Buffer.from(body), userReminder).identity;
    assert.deepEqual([version, subjects, identifiers], [undefined, NO_IDENTITY.subjects, {}]);
  }
});

test('so has one that is too large, or that breaks a wire rule elsewhere', () => {
  const rest = [`"${'x'.repeat(300_000)}"`, '12345678901234567890', '{"a":1,"a":2}'];
  for (const [user_id, other] of rest.entries()) {
    const body = Buffer.from(`{"other":${other},"user_id":${user_id}}`);
    assert.deepEqual(decodeJob(body, userReminder).identity.subjects, [user_id]);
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
  ).identity;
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
      name: /must be a/.test(message.source) ? 'TypeError' : 'ContractDefinitionError',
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
