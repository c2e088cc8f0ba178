import assert from 'node:assert/strict';
import { test } from 'node:test';
import { folder } from './folder.mjs';

const load = (t, text) => folder(t, { 'a.yaml': text }).load('a.yaml');

for (const [text, schema] of [
  [
    'enum: [2024-01-31, no, on, 12:30, 1.0.0]',
    { enum: ['2024-01-31', 'no', 'on', '12:30', '1.0.0'] },
  ],
  ['%YAML 1.1\n---\nenum: [2024-01-31, no]', { enum: ['2024-01-31', 'no'] }],
  [
    'type: string\nenum: [1.10, 007, 1e3, true]',
    { type: 'string', enum: ['1.10', '007', '1e3', 'true'] },
  ],
  ['type: string\nconst: 12345678901234567890', { type: 'string', const: '12345678901234567890' }],
  ['type: [string, null]\nenum: [1.0, null]', { type: ['string', 'null'], enum: ['1.0', null] }],
  ['type: string\rtitle: a\r', { type: 'string', title: 'a' }],
  ['enum: [1.10, true]', { enum: [1.1, true] }],
  ['minimum: 1e3\nmaximum: 9223372036854775807', { minimum: 1000, maximum: 2 ** 63 }],
  [
    'title: 2024\ndescription:\nproperties: { 1.0: {}, null: {} }\nrequired: [1.0, null]',
    {
      title: '2024',
      description: '',
      properties: { '1.0': {}, null: {} },
      required: ['1.0', 'null'],
    },
  ],
  [
    'properties:\n  a: &id { type: string, const: 1.0 }\n  b: { const: b, <<: *id }\n  c: { <<: [{ title: c }, *id] }',
    {
      properties: {
        a: { type: 'string', const: '1.0' },
        b: { type: 'string', const: 'b' },
        c: { title: 'c', type: 'string', const: '1.0' },
      },
    },
  ],
  ['enum: [&a 1, &b [*a], &a 2, *b, *a]', { enum: [1, [1], 2, [1], 2] }],
  ['properties: { __proto__: {} }', JSON.parse('{"properties":{"__proto__":{}}}')],
  [
    '\ufeff# Orders\r\n---\r\ntype:\tstring\r\ntitle: |\r\n  a\r\n---\r\n',
    { type: 'string', title: 'a\n' },
  ],
]) {
  test(`it reads ${JSON.stringify(text)}`, async (t) => {
    assert.deepEqual((await load(t, text)).schema, schema);
  });
}

const doubling = Array.from({ length: 40 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
const merging = Array.from(
  { length: 40 },
  (_, n) => `x-${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }`,
);

for (const [what, text, cause] of [
  ['a key twice', 'type: string\ntype: number', /a\.yaml:2: the key type appears twice/],
  ['two documents', 'type: string\n---\ntype: number', /a\.yaml:2: a second YAML document/],
  ['a tab', 'properties:\n\ta: {}', /a\.yaml:2: .*Tabs/],
  ['an unquoted #', 'type: object\n$ref: #/$defs/a', /a\.yaml:2: \$ref .* in quotes/],
  ['infinity', 'maximum: .inf', /a\.yaml:1: JSON has no number \.inf/],
  ['a tag', 'items: !include b.yaml', /a\.yaml:1: .*!include/],
  ['a missing anchor', 'items: *a', /\*a has no anchor/],
  ['a merge of text', 'items: { <<: a }', /merges only mappings/],
  [
    'a merge conflict',
    '<<<<<<< HEAD\ntype: string\n=======\ntype: number\n>>>>>>> b',
    /merge conflict/,
  ],
  ['a Markdown fence', '```yaml\ntype: string\n```', /a\.yaml:1: .*Markdown fence/],
  ['a no-break space', 'title: a\ntype:\u00a0string', /a\.yaml:2: .*no-break space/],
  ['no-break indentation', 'items:\n\u00a0\u00a0type: string', /a\.yaml:2: .*no-break space/],
  ['only comments', '# Nothing yet', /the file is empty/],
  ['Latin-1', Buffer.from('const: é', 'latin1'), /save the file as UTF-8/],
  ['an alias in its own anchor', 'items: &a { items: *a }', /inside its own anchor/],
  ['aliases that double', ['x-0: &a0 []', ...doubling].join('\n'), /aliases add over/],
  ['merges that double', ['x-0: &a0 { a: 1 }', ...merging].join('\n'), /aliases add over/],
  [
    'aliases of a long text',
    `enum: [&a ${'x'.repeat(1e5)}${', *a'.repeat(1e3)}]`,
    /aliases add over/,
  ],
  ['deep nesting', `const: ${'['.repeat(520)}${']'.repeat(520)}`, /nested over 500/],
]) {
  test(`it refuses ${what}, and says why`, (t) => assert.rejects(load(t, text), cause));
}

test('a contract file may be YAML', async (t) => {
  const contract = await load(
    t,
    'name: c\nversions:\n  1: { type: object }\n  2: { type: object }',
  );
  assert.deepEqual(contract.publishVersions, [1, 2]);
});
