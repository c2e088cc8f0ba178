import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/command-line.mjs';
import { missing, suitePath } from '../support/suites.mjs';

const object = (properties) => ({ type: 'object', properties });
const textOf = (page) =>
  page
    .replace(/^[\s\S]*<main>|<[^>]*>/g, ' ')
    .replaceAll('&quot;', '"')
    .replace(/\s+/g, ' ');
const all = (page, pattern) => [...page.matchAll(pattern)].map(([, found]) => found);

function assertLinksLead(page) {
  const ids = all(page, / id="(.*?)"/g);
  assert.equal(new Set(ids).size, ids.length);
  assert.deepEqual(
    all(page, /href="#?(.*?)"/g).filter((target) => !ids.includes(target)),
    [],
  );
}

test('the page has each contract, with its owner, versions and fields', (t) => {
  const pay = (kind) => object({ kind: { const: kind } });
  const { run } = project(t, {
    'c/invoice.json': {
      name: 'invoice',
      description: 'Sent when one is due.',
      owner: 'Billing',
      idempotencyKey: ['id'],
      defaultVersion: 1,
      publishVersions: [2],
      versions: {
        1: { ...object({ id: { type: 'integer', deprecated: true } }), required: ['id'] },
        2: {
          ...object({
            id: { type: ['string', 'null'], maxLength: 9, description: 'Ours.' },
            to: { type: 'array', items: { $ref: 'address.yaml' } },
            pay: { oneOf: [pay('card'), pay('bank')] },
          }),
          required: ['id'],
        },
      },
    },
    'c/address.yaml': 'title: Address\ntype: object\nproperties:\n  city: { type: string }\n',
  });
  const { status, stdout } = run('docs c');
  assert.equal(status, 0);
  const text = textOf(stdout);
  for (const expected of [
    'invoice Sent when one is due. Owner Billing File invoice.json Version field schema_version',
    'Version 2 Idempotency key id schema_version 2 required id string or null required Ours. maxLength 9',
    'to array of Address pay one of 2 alternatives kind: "card" object',
    'Version 1 only consumed, assumed if none is stated',
    'schema_version 1 id integer required deprecated',
    'Shared schemas Address File address.yaml city string',
  ]) {
    assert.ok(text.includes(expected), `${expected}\n${text}`);
  }
  assert.equal(text.split('city').length, 2);
  assertLinksLead(stdout);
});

test("users' text stays text, and the page needs nothing else", (t) => {
  const evil = `"'><xss a="</title></style>&\u001b`;
  const shared = { title: evil, description: evil, enum: [evil, 1], default: evil };
  const schema = {
    ...object({ [evil]: { $ref: 'x' }, again: { $ref: 'x' }, text: { pattern: evil } }),
    patternProperties: { [evil]: true },
  };
  const contract = {
    name: evil,
    description: evil,
    owner: evil,
    versionField: `${evil} version`,
    subject: evil,
    versions: { 1: schema },
    refs: { x: shared },
  };
  const { run } = project(t, { "c/a'&.json": contract });
  const { stdout } = run('docs c --title </title><xss>');
  assert.doesNotMatch(stdout, /<xss|"'|<script|src=|url\(|[^\n\P{Cc}]/u);
  assert.equal(stdout.split('&lt;xss a=').length - 1, 17);
  assertLinksLead(stdout);
});

test('recursion and sharing do not multiply the page, and equal names stay apart', (t) => {
  const to = (i) => ({ $ref: `#/$defs/${i}` });
  const chain = (end, link) => ({
    name: end,
    schema: {
      ...to(0),
      $defs: {
        ...Array.from({ length: 200 }, (_, i) => object(link(i))),
        200: object({ [end]: to(0) }),
      },
    },
  });
  const twice = (i) => ({ left: to(i + 1), right: to(i + 1) });
  const { run } = project(t, {
    'c/a.json': chain('first', twice),
    'c/b.json': chain('first', twice),
    'c/c.json': chain('second', twice),
    'c/d.json': chain('third', (i) => ({ next: to(i + 1) })),
  });
  const { stdout } = run('docs c');
  const count = (name) => all(stdout, /<b>(.*?)<\/b>/g).filter((found) => found === name).length;
  assert.deepEqual(['left', 'next', 'first', 'second', 'third'].map(count), [400, 200, 1, 1, 1]);
  assertLinksLead(stdout);
});

test('definitions of one name stay apart when they differ only far down a chain', (t) => {
  const chain = (end) => {
    const twice = (i) =>
      object({ a: { $ref: `#/$defs/${i + 1}` }, b: { $ref: `#/$defs/${i + 1}` } });
    const $defs = { ...[0, 1, 2, 3].map(twice), 4: { const: end } };
    return { name: end, schema: { $ref: '#/$defs/0', $defs } };
  };
  const { stdout } = project(t, { 'c/a.json': chain('x'), 'c/b.json': chain('y') }).run('docs c');
  assert.deepEqual(all(stdout, /<code>&quot;(.)/g), ['x', 'y']);
});

test('a file that cannot be read is named, and hides no other', (t) => {
  const { run } = project(t, {
    'c/a.json': object({ a: true }),
    'c/b.json': object({ b: { $ref: 'gone.json' } }),
    'empty/notes.txt': '',
  });
  const result = run('docs c --json');
  const [{ contracts, unreadable, text }] = result.json();
  assert.deepEqual([result.status, contracts, unreadable], [1, 1, ['b.json']]);
  assert.match(result.stderr, /c\/b.json:1.*gone.json/);
  assert.match(text, /Could not be read: <code>b.json/);
  assert.deepEqual([run('docs empty').status, run('docs absent').status], [2, 2]);
});

const OCTOKIT = 'octokit-webhooks';
test("octokit's schemas make a page of under a megabyte", { skip: missing(OCTOKIT) }, (t) => {
  const { status, stdout } = project(t).run(`docs ${suitePath(OCTOKIT, 'schemas')}`);
  assert.equal(status, 0);
  assert.ok(stdout.length < 1_000_000, `${stdout.length}`);
  assert.equal(all(stdout, /<section id="((?!common\/)[^"]*\.json)"/g).length, 224);
  assertLinksLead(stdout);
});
