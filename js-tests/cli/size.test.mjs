import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, tryEncodeForPublish } from 'queue-contract';
import { project } from '../support/command-line.mjs';

const message = {
  id: 'a',
  items: [
    { html: '界'.repeat(100), n: 1 },
    { html: 'x'.repeat(50), n: 22 },
  ],
};
const limitedTo = (maxBytes) => ({ 'c.json': { name: 'c', schema: {}, maxBytes } });

test('fields are measured in bytes, and added up over the items of an array', (t) => {
  const [report] = project(t).run('size weeklyDigest --json', JSON.stringify(message)).json();
  assert.equal(report.bytes, Buffer.byteLength(JSON.stringify(message)));
  assert.deepEqual(report.fields, [
    {
      path: '/items',
      bytes: 396,
      fields: [
        { path: '/items/*/html', bytes: 368, fields: [] },
        { path: '/items/*/n', bytes: 11, fields: [] },
      ],
    },
    { path: '/id', bytes: 8, fields: [] },
  ]);
});

test('it draws the message against the limit, however the file is laid out', (t) => {
  const { run } = project(t, limitedTo(1000));
  const drawing = `\
████████████··················    407   40.7%  of the limit of 1,000 bytes: 593 to spare

█████████████████████████████·    396   97.3%  /items
███████████████████████████···    368   90.4%    /items/*/html
█·····························     11    2.7%    /items/*/n
█·····························      8    2.0%  /id
`;
  for (const input of [JSON.stringify(message), `\ufeff${JSON.stringify(message, null, 4)}\r\n`]) {
    const { status, stdout } = run('size c.json', input);
    assert.deepEqual([status, stdout], [0, drawing]);
  }
  assert.doesNotMatch(run('size c.json --depth 1', JSON.stringify(message)).stdout, /html/);
});

test('of several messages it draws the largest, and one over the limit exits with 1', (t) => {
  const input = ['{}', JSON.stringify(message), '[1]'].join('\n');
  assert.equal(project(t, limitedTo(407)).run('size c.json', input).status, 0);
  const { status, stdout } = project(t, limitedTo(406)).run('size c.json', input);
  assert.equal(status, 1);
  assert.match(stdout, /^stdin:2 is the largest of 3 messages; 1 over the limit\.\n.*: 1 over$/m);
});

test('many small fields are drawn as one row', (t) => {
  const wide = Object.fromEntries(Array.from({ length: 1008 }, (_, n) => [`f${n}`, 0]));
  assert.match(project(t).run('size weeklyDigest', JSON.stringify(wide)).stdout, /\(1,000 more\)/);
});

test('what is not JSON is reported as check reports it', (t) => {
  const { status, stdout } = project(t).run('size weeklyDigest', '{"a":tru}');
  assert.equal(status, 1);
  assert.match(stdout, /^stdin:1:\d+: MALFORMED_JSON/);
});

test('a list of messages is measured as one, with a warning', (t) => {
  const { stderr } = project(t).run('size weeklyDigest', JSON.stringify([message, message]));
  assert.match(stderr, /^warning: stdin:1: This array is read as one message/);
});

test('a long name is cut as an error cuts it, and never inside a character', (t) => {
  const value = { [`a/${'😀'.repeat(70)}`]: 'x'.repeat(300_000) };
  const [report] = project(t).run('size weeklyDigest --json', JSON.stringify(value)).json();
  assert.equal(report.fields[0].path, `/a~1${'😀'.repeat(62)}`);
  const { error } = tryEncodeForPublish(value, defineContract({ name: 'any', schema: true }));
  assert.equal(report.fields[0].path, error.largestFields[0].path);
});
