import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { billing, consoleOf } from './setup.mjs';

const JOB = '"customer":"é😀","number":1';

async function shown(body, { consumers, ...options } = {}) {
  const system = billing(options);
  const id = await system.receive(body);
  const { get, ops } = consoleOf({ ...system, consumers: consumers ?? system.consumers });
  const page = await get(`?page=body&id=${id}`);
  assert.equal(page.status, 200);
  const [source] = page.all(/<pre class="source">(.*?)<\/pre>/gs);
  return { ...page, ops, source, marks: page.all(/<mark>(.*?)<\/mark>/gs) };
}

const latin1 = (text) => Buffer.from(text, 'latin1');
const many = (count) => '1,'.repeat(count);

for (const [name, body, marks, around] of [
  [
    'a wrong value, after wide characters',
    `{${JOB},"a":"5","cents":"5"}`,
    ['"5"'],
    /"cents": "5" {2}←/,
  ],
  ['a missing field', `{${JOB}}`, ['"cents"'], /"cents" {2}← is required, and missing/],
  [
    'one missing from an inner object',
    `{${JOB},"cents":1,"address":{ }}`,
    ['"city"'],
    /\{\} +"city"/,
  ],
  ['several faults', `{${JOB},"lines":[1,"2",[3]]}`, ['"cents"', '"2"', '['], /\[ {2}←/],
  ['a message of the wrong type', ' [1]', ['['], /^\[ {2}←/],
  ['a fault after a byte order mark', `\ufeff{${JOB},"cents":null}`, ['null'], /^\{/],
  ['a repeated key', `{${JOB},"cents":1,"cents":2}`, ['2'], /"cents": 1,.*"cents": 2/],
  [
    'a number that would be rounded',
    `{${JOB},"cents":12345678901234567891}`,
    ['12345678901234567891'],
    /←/,
  ],
  ['a syntax error', `{${JOB},cents:1}`, ['c'], /1,cents:1\}.*is not JSON.* at byte 32$/],
  ['a wide character where none belongs', `{${JOB},“cents”:1}`, ['“'], /1,“cents”/],
  ['a text that ends early', `{${JOB},`, ['␣'], /at byte 32$/],
  ['an empty body', '', ['␣'], /The message/],
  ['a Latin-1 byte', latin1('{"customer":"caf\xe9 au lait"}'), ['\\xe9'], /caf\\xe9 au lait/],
  ['compressed bytes', gzipSync(`{${JOB}}`), ['8b'], /^1f 8b 08 /],
  [
    'a fault far down',
    `{${JOB},"cents":1,"lines":[${many(9000)}"x",${many(99)}1]}`,
    ['"x"'],
    /… 8,800 lines not shown/,
  ],
  ['a syntax error far in', `[${many(100_000)}x]`, ['x'], /^… 197,953 bytes not shown/],
  ['nesting without end', `${'['.repeat(50_000)}${']'.repeat(50_000)}`, ['['], /lines not shown/],
  [
    'a long value',
    `{${JOB},"cents":1,"a":"${'<'.repeat(300_000)}"}`,
    ['{'],
    /… 300,002 bytes in all/,
  ],
]) {
  test(`it marks ${name}`, async () => {
    for (const consumers of [undefined, {}]) {
      const page = await shown(body, { consumers });
      assert.deepEqual(page.marks, marks);
      assert.match(page.source, around);
      assert.ok(page.html.length < 60_000, `${page.html.length} characters`);
    }
  });
}

test("a fault is worded by the contract, or else by its rule's name", async () => {
  const body = `{${JOB},"cents":"5"}`;
  assert.match((await shown(body)).source, /← must be of type integer/);
  assert.match((await shown(body, { consumers: {} })).source, /← has the wrong type/);
});

test('nothing is marked in an envelope that the console was not told of', async () => {
  const body = JSON.stringify({ Type: 'Notification', Message: `{${JOB},"cents":"5"}` });
  const { marks, source } = await shown(body, { envelope: 'sns', consumers: {} });
  assert.deepEqual(marks, []);
  assert.match(source, /Not found here: \/cents\. If this is an envelope/);
});

test('a body past what is kept is shown in part, and downloaded as it was stored', async () => {
  const body = Buffer.alloc(17 << 20, '<p>\xff', 'latin1');
  const { text, html, ops } = await shown(body);
  assert.match(text, /Only the first 16,777,216 bytes were kept/);
  assert.ok(html.length < 60_000);
  const saved = await ops.fetch(new Request('http://ops.test/?page=download&id=1'));
  assert.equal(saved.headers.get('content-type'), 'application/octet-stream');
  assert.match(saved.headers.get('content-disposition'), /^attachment;/);
  assert.ok(body.subarray(0, 16 << 20).equals(Buffer.from(await saved.arrayBuffer())));
});

test('any body gives a page with no markup or hidden character of its own', async () => {
  const piece = fc.constantFrom(
    '<xmp>',
    '</pre>',
    '"',
    '\\',
    '\u202e',
    '\u2066',
    '\0',
    '\x1b',
    '\r',
    '{',
    '}',
    '[',
    ']',
    ':',
    ',',
    '1',
    '😀',
  );
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const json = fc
    .tuple(text, text)
    .map(([key, value]) => JSON.stringify({ customer: value, number: 1, [key]: [value] }));
  const property = fc.asyncProperty(
    fc.oneof(text, json, fc.json(), fc.uint8Array()),
    async (body) => {
      const { html } = await shown(body);
      assert.doesNotMatch(html, /<xmp|[^\P{Cc}\t\n]|\p{Bidi_Control}/u);
      assert.equal(html.split('<pre').length, html.split('</pre>').length);
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 200 });
});
