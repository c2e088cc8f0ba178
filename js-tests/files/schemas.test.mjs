import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import Ajv from 'ajv';
import { ContractDefinitionError, defineContract } from 'queue-contract';
import { loadContract } from 'queue-contract/files';
import { folder, objectWith, verdicts } from './folder.mjs';

const string = { type: 'string' };
const ofUser = ($ref) => objectWith({ user: { $ref } });
const checksUser = (contract) =>
  assert.deepEqual(verdicts(contract, { user: 'a' }, { user: 1 }), [true, false]);

test('a plain schema is kept as written, and gives its name, description and owner', async (t) => {
  const schema = { $id: 'urn:paid', description: 'Money came', 'x-owner': 'billing', ...string };
  const { load } = folder(t, { 'paid.schema.json': schema, 'b.json': { ...string, title: 'Due' } });
  const { name, description, owner, ...file } = (await load('paid.schema.json')).toJSON();
  assert.deepEqual([name, description, owner], ['paid', 'Money came', 'billing']);
  assert.deepEqual(file.schema, schema);
  assert.equal((await load('b.json')).name, 'Due');
});

test('a reference finds its file, however it is spelled', async (t) => {
  const { load, write } = folder(t, {
    'C#/user.json': string,
    'C#/a user.yaml': 'type: string',
    'shared/all.json': { $defs: { 'a/b c': string, named: { $anchor: 'user', ...string } } },
    'shared/by-id.json': { $id: 'https://example.com/user', ...string },
    'shared/fragment/user/1.0.0.yaml': '{ $id: /fragment/user/1.0.0, type: string }',
    'shared/fragment/user/current.yaml': '{ $id: /fragment/user/1.0.0, type: number }',
    'shared/broken.json': '{',
  });
  for (const reference of [
    ...['user.json', './user.json#', 'file://user.json', 'file:user.json', 'user', 'a%20user.yaml'],
    ...['../shared/all.json#/$defs/a~1b%20c', '../shared/all.json#user'],
    ...['https://example.com/user#', '/fragment/user/1.0.0#', 'by-id.json'],
  ]) {
    write({ 'C#/a.json': { $id: 'https://example.com/events/a', ...ofUser(reference) } });
    checksUser(await load('C#/a.json', { refs: ['shared'] }));
  }
});

test('a pointer or a name picks one definition', async (t) => {
  const $defs = { Order: ofUser('#/$defs/User'), User: string };
  const { cwd, load } = folder(t, { 'all.json': { $defs } });
  for (const fragment of ['/$defs/Order', 'Order']) checksUser(await load(`all.json#${fragment}`));
  const url = new URL('all.json#/$defs/Order', pathToFileURL(`${cwd}/`));
  assert.equal((await createRequire(url)('queue-contract/files').loadContract(url)).name, 'Order');
  await assert.rejects(load('all.json'), /choose a schema with #\/\$defs\/Order or #/);
  await assert.rejects(load('all.json#/$defs/Ordr'), /Ordr is not in the file: choose/);
  await assert.rejects(load('all.json#/$defs'), /#\/\$defs is not a schema/);
});

test('the bundle holds only what is reached, is the same anywhere, and serves Ajv', async (t) => {
  const files = {
    'events/a.json': objectWith({
      user: { $ref: '../v1/user.json' },
      n: { $ref: '../v2/user.json#/definitions/n' },
    }),
    'v1/user.json': { ...string, definitions: { unused: { $ref: 'gone.json' } } },
    'v2/user.json': { definitions: { n: { $ref: '../events/a.json' }, unused: string } },
  };
  const [one, other] = [folder(t, files), folder(t, files)];
  const text = JSON.stringify(await one.load('events/a.json'));
  symlinkSync(join(other.cwd, 'events/a.json'), join(other.cwd, 'link.json'));
  assert.equal(JSON.stringify(await other.load('link.json')), text);
  assert.doesNotMatch(text, /unused|queue-contract-cli/);
  const file = JSON.parse(text);
  assert.deepEqual(Object.keys(file.refs), ['2-user.json', 'a.json', 'user.json']);
  const values = [{ n: { n: { user: 'a' } } }, { n: { n: { user: 1 } } }];
  assert.deepEqual(verdicts(defineContract(file), ...values), [true, false]);
  assert.deepEqual(
    values.map((value) => new Ajv({ schemas: file.refs }).validate(file.schema, value)),
    [true, false],
  );
  one.write({ 'bundle.json': text });
  assert.equal(JSON.stringify(await one.load('bundle.json')), text);
});

test('draft names the dialect of a schema with its own $schema, or none', async (t) => {
  const old = { type: 'number', minimum: 1, exclusiveMinimum: true };
  const { load } = folder(t, {
    'jsonschema/1-0-0': { $schema: 'http://example.com/self-desc/1-0-0#', ...old },
    'none.json': old,
    'new.json': { $schema: 'http://json-schema.org/draft-07/schema#', exclusiveMinimum: 1 },
  });
  await assert.rejects(load('jsonschema/1-0-0'), /1-0-0:1: \$schema .* --draft/);
  for (const file of ['jsonschema/1-0-0', 'none.json', 'new.json']) {
    assert.deepEqual(verdicts(await load(file, { draft: 4 }), 1, 2), [false, true]);
  }
});

test('a contract file may refer to files, beside its own refs', async (t) => {
  const { load } = folder(t, {
    'user.json': string,
    'c.json': {
      name: 'c',
      defaultVersion: 1,
      versions: { 1: ofUser('user.json'), 2: ofUser('urn:own') },
      refs: { 'urn:own': { type: 'number' } },
    },
  });
  checksUser(await load('c.json'));
  assert.deepEqual(verdicts(await load('c.json'), { schema_version: 2, user: 1 }), [true]);
});

test('no other kind of file passes for a schema that accepts everything', async (t) => {
  const { load, write } = folder(t, {});
  for (const [content, cause] of [
    [{ name: 'app', version: '1.0.0', type: 'module' }, /is not a JSON Schema/],
    [{ orderId: 1, items: [] }, /is not a JSON Schema/],
    [{ id: 1, title: 'A saved message' }, /is not a JSON Schema/],
    [{ $schema: 'https://example.com/settings', rules: {} }, /is not a JSON Schema/],
    [[string], /is not a JSON Schema/],
    [{ name: 'c', version: { 1: string } }, /is not a JSON Schema/],
    [{ versions: { 1: string } }, /name is required/],
    [
      { $schema: 'https://json-schema.org/draft/2020-12/schema', name: 'c', schema: string },
      /no option/,
    ],
    [{ type: 'record', name: 'Paid', fields: [] }, /Avro/],
  ]) {
    write({ 'a.json': content });
    await assert.rejects(load('a.json'), cause);
  }
  write({ 'a.json': { ...ofUser('#/schema'), schema: string } });
  checksUser(await load('a.json'));
});

test('a mistake is reported in the file and on the line where it is', async (t) => {
  const { cwd, load, write } = folder(t, {
    'user.json': string,
    'typo.yaml': 'title: User\ntype: strng\n',
    'twice.json': '{"maximum": 9223372036854775807,\n"type": "string", "type": "number"}',
    'ids/a.json': { $id: 'urn:user', ...string },
    'ids/b.json': { $id: 'urn:user', type: 'number' },
  });
  for (const [reference, cause] of Object.entries({
    'typo.yaml': /typo\.yaml:2: at #\/type: must be/,
    'twice.json': /twice\.json:2:\d+: DUPLICATE_KEY/,
    'gone.json': /a\.json:5: \$ref "gone\.json" names no file.*--refs/,
    'https://example.com/user.json': /Nothing is fetched/,
    [`file://${cwd}/user.json`]: /names no file/,
    'user.json#/nope': /a\.json:5: \$ref names #\/nope, which is not in .*user\.json/,
    'urn:user': /the \$id of both .*a\.json and .*b\.json/,
  })) {
    write({ 'a.json': JSON.stringify(ofUser(reference), null, 2) });
    const error = await load('a.json', { refs: ['ids'] }).catch((error) => error);
    assert.ok(error instanceof ContractDefinitionError, reference);
    assert.match(error.message, cause);
  }
});

test('a file may be nested deeper than a message, but not without end', async (t) => {
  const nested = (levels) => `${'{"items":'.repeat(levels)}{}${'}'.repeat(levels)}`;
  const { load } = folder(t, {
    'c.json': `{"name":"c","schema":${nested(100)}}`,
    'deep.json': nested(50_000),
    'cut.json': nested(100).slice(0, -1),
  });
  assert.equal((await load('c.json')).name, 'c');
  await assert.rejects(load('deep.json'), /deep\.json: it is nested over 500/);
  await assert.rejects(load('cut.json'), /cut\.json: this is not JSON/);
});

test('a wrong call names its cause', async (t) => {
  const { load } = folder(t, { 'a.json': string });
  await assert.rejects(load('a.json', { ref: 'x' }), /has no option 'ref'/);
  await assert.rejects(load('a.json', { draft: 5 }), /draft must be 4, 6, 7/);
  await assert.rejects(load('a.json', { refs: ['gone'] }), /gone: no such file/);
  await assert.rejects(load('b.json#/x'), /b\.json: no such file/);
  await assert.rejects(loadContract(1), TypeError);
  await assert.rejects(loadContract('https://example.com/a.json'), /nothing is fetched/);
});

test('references that fan out and come round again are each bundled once', async (t) => {
  const size = 200;
  const next = (n) => ({ $ref: `${(n + 1) % size}.json` });
  const files = Array.from({ length: size }, (_, n) => [
    `${n}.json`,
    objectWith({ a: next(n), b: next(n) }),
  ]);
  const contract = await folder(t, Object.fromEntries(files)).load('0.json');
  assert.equal(Object.keys(contract.toJSON().refs).length, size);
  assert.deepEqual(verdicts(contract, { a: { b: {} } }, { a: { b: 1 } }), [true, false]);
});

test('a tuple of draft 7 in a schema that names no draft is told the cure', async (t) => {
  const tuple = { type: 'array', items: [{ type: 'string' }] };
  const $schema = 'https://json-schema.org/draft/2020-12/schema';
  const { load } = folder(t, { 'a.json': tuple, 'b.json': { $schema, ...tuple } });
  await assert.rejects(load('a.json'), /prefixItems.*--draft/);
  await assert.rejects(load('b.json'), /prefixItems$/);
  assert.deepEqual(verdicts(await load('a.json', { draft: 7 }), ['a', 1], [1]), [true, false]);
});

test('a $ref that starts with a slash is read from the top of refs, not beside its file', async (t) => {
  const { load } = folder(t, {
    's/orders/a.json': { $ref: '/id.json' },
    's/orders/id.json': { const: 'beside' },
    's/id.json': { const: 'top' },
  });
  const contract = await load('s/orders/a.json', { refs: ['s'] });
  assert.deepEqual(verdicts(contract, 'top', 'beside'), [true, false]);
});
