import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { defineContract, tryDecodeForConsume } from 'queue-contract';
import { Inference, isFieldName } from '../../pkg/esm/internals.js';
import { filesUnder } from '../../scripts/files.mjs';
import { bin, project } from '../support/command-line.mjs';
import { missing, readJson, suitePath } from '../support/suites.mjs';

const lines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
/** A different word for each number, with no digit in it. */
const word = (i) => `k${[...String(i)].map((digit) => 'abcdefghij'[digit]).join('')}`;

/** Drafts a contract, and asserts that it takes every message that was not left out. */
function draft(messages, options) {
  const inference = new Inference({ name: 'm', hasEnums: false, maps: [], ...options });
  const bodies = messages.map((message) => Buffer.from(JSON.stringify(message)));
  const read = bodies.filter((body, i) => !inference.add({ file: 'f', line: i + 1, body }));
  const result = inference.finish();
  const contract = defineContract(result.file);
  assert.deepEqual(contract.warnings, []);
  assert.equal(
    read.filter((body) => !tryDecodeForConsume(body, contract).ok).length,
    result.leftOut,
  );
  return { ...result, ...result.file };
}

test('it finds types, formats, and optional and nullable fields', () => {
  const id = '8b0e6f0c-3c1d-4d5e-9f70-1a2b3c4d5e6f';
  const common = {
    id,
    at: '2026-01-02T03:04:05Z',
    to: 'a@example.com',
    ip: '192.0.2.1',
    later: null,
  };
  const { schema, maxBytes } = draft([
    {
      ...common,
      n: 1,
      price: 1,
      url: 'https://example.com/',
      day: '2026-02-28',
      tags: [],
      ref: 'order:1',
    },
    { ...common, n: 2, price: 1.5, url: null, day: '2026-02-30', tags: [{ on: true }] },
  ]);
  assert.deepEqual(schema, {
    type: 'object',
    properties: {
      id: { type: 'string', format: 'uuid' },
      at: { type: 'string', format: 'date-time' },
      to: { type: 'string', format: 'email' },
      ip: { type: 'string', format: 'ipv4' },
      later: {},
      n: { type: 'integer' },
      price: { type: 'number' },
      url: { type: ['string', 'null'], format: 'uri' },
      day: { type: 'string' },
      tags: {
        type: 'array',
        items: { type: 'object', properties: { on: { type: 'boolean' } }, required: ['on'] },
      },
      ref: { type: 'string' },
    },
    required: ['id', 'at', 'to', 'ip', 'later', 'n', 'price', 'url', 'day', 'tags'],
  });
  assert.equal(maxBytes, 262_144);
});

test('each version gets a schema, and messages without one get the first', () => {
  const found = draft([{ a: 1 }, { schemaVersion: 2, b: 1 }, { schemaVersion: 1, a: 1 }]);
  assert.deepEqual(
    [
      found.versionField,
      found.defaultVersion,
      found.versions[1].required,
      found.versions[2].required,
    ],
    ['schemaVersion', 1, ['a'], ['schemaVersion', 'b']],
  );
  assert.equal(draft([{ version: 4711 }]).versions, undefined);
  assert.deepEqual(Object.keys(draft([{ meta: { v: 3 } }], { versionField: '/meta/v' }).versions), [
    '3',
  ]);
  const asText = draft([
    { schema_version: '1.0' },
    { schema_version: '1.0' },
    { schema_version: 1 },
  ]);
  assert.deepEqual([asText.versions, asText.leftOut], [undefined, 0]);
  assert.match(asText.warnings[0], /no versions.*schema_version is not written as an integer/);
  assert.match(draft([{ v: 1 }], { versionField: 'w' }).warnings[0], /no message has w/);
});

test('no value is copied, unless enums are asked for', () => {
  const messages = times(30, (i) => ({
    state: ['secret_b', 'secret_a', null][i % 3],
    kind: 'secret',
    n: 4711,
    id: `secret${i}`,
    ...(i < 2 && { rare: 'secret' }),
  }));
  assert.doesNotMatch(JSON.stringify(draft(messages)), /secret|4711/);
  const { properties } = draft(messages, { hasEnums: true }).schema;
  assert.deepEqual(
    Object.values(properties).map((field) => field.enum),
    [['secret_a', 'secret_b', null], ['secret'], undefined, undefined, undefined],
  );
  const eleven = times(99, (i) => word(i % 11));
  assert.equal(draft(eleven, { hasEnums: true }).schema.enum, undefined);
});

test('keys that are data are told from names', () => {
  const names =
    'id createdAt customer_id X-Request-Id $type @context address_line_1 sha256 ipv4Address s3Bucket größe 名前 isEligibleForFreeShipping HTMLUrl'.split(
      ' ',
    );
  const data = [
    'ada@example.com',
    '4711',
    'cus_42',
    'order-17',
    'cus_NffrFeUfNVHib',
    'U02ABCDEF',
    'Ada Lovelace',
    'example.com',
    '/a/b',
    '2026-01-02',
    '+4915112345678',
    'b0e6f0c3-3c1d-4d5e-9f70-1a2b3c4d5e6f',
    'x'.repeat(65),
    '',
  ];
  assert.deepEqual([...names, ...data].filter(isFieldName), names);
});

test('an object whose keys are data keeps none of them', () => {
  const votes = (all, options) =>
    draft(
      all.map((map) => ({ votes: map })),
      options,
    ).schema.properties.votes;
  const map = { type: 'object', additionalProperties: { type: 'integer' } };
  assert.deepEqual(votes([{ 'ada@example.com': 1, bob: 2 }]), map);
  assert.deepEqual(votes([{ ada: 1 }, { bob: 1, eve: 1 }]), map);
  assert.deepEqual(votes(times(40, (i) => ({ admin: 1, [word(i)]: 1 }))), map);
  assert.deepEqual(votes([Object.fromEntries(times(600, (i) => [word(i), 1]))]), map);
  assert.deepEqual(votes([{ ada: 1 }], { maps: ['/votes'] }), map);
  assert.throws(() => votes([{ ada: 1 }], { maps: ['/vote'] }), /--map \/vote names no object/);
  assert.deepEqual(Object.keys(votes([{ url: '', '+1': 1 }]).properties), ['url']);
  assert.deepEqual(Object.keys(votes([{ a: 1 }, { b: '' }, { c: true }]).properties), [
    'a',
    'b',
    'c',
  ]);
  assert.deepEqual(draft([{ id: 1, 'a.b': 1 }]).schema.required, ['id']);
});

test('a field stays one beside a name that only looks like data', () => {
  const stats = (all) => draft(all.map((one) => ({ stats: one }))).schema.properties.stats;
  assert.deepEqual(stats(times(10, (i) => ({ count: i, p50: 1, p95: 2 }))).required, ['count']);
  assert.equal(stats(times(10, (i) => ({ admin: 1, [`user${i}0`]: 1 }))).required, undefined);
});

test('the limit fits the largest message, and the draft is a contract past every other limit', () => {
  const large = draft([{ text: '' }, { text: 'x'.repeat(300_000) }]);
  assert.deepEqual([large.maxBytes, large.warnings.length], [524_288, 1]);
  const deep = JSON.parse(`${'{"a":'.repeat(64)}1${'}'.repeat(64)}`);
  assert.match(draft([deep]).warnings[0], /48 levels/);
  const fields = (value) => Object.fromEntries(times(300, (i) => [word(i), value]));
  assert.match(draft([fields(fields(1))]).warnings.at(-1), /50,000 fields/);
  assert.equal(draft(times(60, (schema_version) => ({ schema_version }))).leftOut, 10);
});

test('a draft takes the messages that it was made from', () => {
  const key = fc.constantFrom(
    'a',
    'b',
    'c',
    'd',
    'e',
    '__proto__',
    '$ref',
    '4711',
    'x@y',
    'schema_version',
  );
  const text = fc.constantFrom(
    'a',
    'b',
    '2026-01-02',
    '2026-13-02',
    'a@example.com',
    'a@example..com',
    '::1',
  );
  const { value, object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.nat(2),
      text,
      fc.constantFrom(null, true, 0.5, 1e30),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('object'),
      tie('object'),
    ),
    object: fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  }));
  const messages = fc.array(fc.oneof(object, object, object, value), {
    minLength: 1,
    maxLength: 20,
  });
  fc.assert(
    fc.property(messages, fc.boolean(), (all, hasEnums) => void draft(all, { hasEnums })),
    { seed: 1, numRuns: 500 },
  );
});

test('a name that was folded into the other keys does not come back with only its later values', () => {
  const full = Object.fromEntries(times(501, (i) => [word(i), i === 500 ? 'text' : 1]));
  const late = { [word(500)]: true };
  draft([{ 4711: full }, { first: late }, { map: { 4711: late, first: full } }]);
  draft([{ map: { 4711: full, first: late } }]);
});

const OCTOKIT = 'octokit-webhooks';
test("a draft of octokit's examples takes them", { skip: missing(OCTOKIT) }, () => {
  const examples = filesUnder(suitePath(OCTOKIT, 'examples')).map((file) =>
    readJson(OCTOKIT, 'examples', file),
  );
  const { file, schema } = draft(examples);
  assert.equal(schema.properties.sender.properties.avatar_url.format, 'uri');
  assert.doesNotMatch(JSON.stringify(file), /codertocat|hello-world/i);
});

test('bad lines are named and left out, and check then takes the rest', (t) => {
  const good = lines([{ schema_version: 1, id: 'a' }]);
  const { run, cwd } = project(t, {
    'jobs.jsonl': `\ufeff${good}{"id":"secret\r\n${good}{"schema_version":1.0}\n${good}`,
  });
  const { status, stdout, stderr } = run('infer jobs.jsonl -o jobs.json');
  assert.deepEqual([status, stdout], [1, 'Wrote jobs.json\n']);
  assert.match(
    stderr,
    /^jobs.jsonl:2:\d+: MALFORMED_JSON[\s\S]*jobs.jsonl:4 is left out.*\njobs: 3 read, 2 left out\n$/,
  );
  assert.doesNotMatch(stderr, /secret/);
  assert.match(run('check jobs.json jobs.jsonl -q').stdout, /5 checked, 3 valid/);

  const written = readFileSync(join(cwd, 'jobs.json'), 'utf8');
  const piped = run('infer --name jobs', good);
  assert.deepEqual([piped.status, piped.stdout], [0, written]);
  assert.match(run('infer -o jobs.json', '{}').stderr, /jobs.json: file already exists/);
  assert.equal(readFileSync(join(cwd, 'jobs.json'), 'utf8'), written);
  assert.deepEqual([run('infer', '').status, run('infer', '{').stdout], [2, '']);
});

test('an array of messages is read with --array, and names that flag without it', (t) => {
  const { run } = project(t, { 'list.json': [{ id: 1 }, { id: 2 }] });
  assert.match(run('infer list.json').stderr, /list.json:1: .*add --array/);
  assert.deepEqual(run('infer list.json --array --json').json()[0].schema.required, ['id']);
});

test('memory does not grow with the number of messages, keys or strings', (t) => {
  const message = (i) => ({
    [word(i)]: { [word(i)]: `${i}`.repeat(12) },
    [`u${i}@example.com`]: [i],
  });
  const { cwd } = project(t, { 'many.jsonl': lines(times(50_000, message)) });
  const args = ['--max-old-space-size=32', bin, 'infer', 'many.jsonl', '--enums'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  assert.deepEqual([stderr, status], ['many: 50,000 read, 0 left out\n', 0]);
});
