// Files of messages as other tools write them, and as a full disk leaves them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ArraySplitter, MessageSplitter } from '../../pkg/esm/internals.js';
import { project } from '../support/command-line.mjs';

const files = { 'c.json': { type: 'object', properties: { id: { type: 'string' } } } };
const [good, bad] = [{ id: 'a', tags: ['],"\\', { é: [] }] }, { id: 7 }];
const pretty = (value) => JSON.stringify(value, null, 2);
const texts = (messages) => messages.map(({ body }) => String(body).trim());

function split(splitter, text, size = text.length) {
  const bytes = Buffer.from(text);
  const messages = [];
  for (let at = 0; at < bytes.length; at += size) {
    messages.push(...splitter.push(bytes.subarray(at, at + size)));
  }
  return [...messages, ...splitter.end()];
}

test('wherever a line is cut, it is one message, and every other line is its own', () => {
  for (const line of [JSON.stringify(good), JSON.stringify([good, good])]) {
    for (const [indent, end] of [
      ['', '\n'],
      [' ', '\r\n'],
      ['\t', '\n\n'],
    ]) {
      for (let length = 1; length < line.length; length++) {
        for (const after of [[line], [line, line]]) {
          const lines = [line, line.slice(0, length), ...after];
          const text = lines.map((one) => indent + one).join(end);
          assert.deepEqual(texts(split(new MessageSplitter(false), text)), lines, text);
        }
      }
    }
  }
});

test('a message whose second line is whole in itself stays one message', () => {
  for (const text of ['{"list": [\n{"a":1}\n]}', '[\n  {"a":1}\n\n]', '{"a":\n [1]\n, "b":2}']) {
    assert.deepEqual(texts(split(new MessageSplitter(false), `${text}\n${text}`)), [text, text]);
  }
});

test('an array splits into its items, wherever its chunks end', () => {
  const items = [good, 'a,]', 1, [good], null];
  for (const text of [
    JSON.stringify(items),
    `\ufeff${pretty(items).replaceAll('\n', '\r\n')}\r\n`,
  ]) {
    for (let size = 1; size < 20; size++) {
      assert.deepEqual(texts(split(new ArraySplitter('a'), text, size)).map(JSON.parse), items);
    }
  }
});

test('--array checks and measures each item, at its own line and column', (t) => {
  const { run } = project(t, files);
  assert.match(run('check c.json', pretty([good, bad])).stdout, /add --array/);
  const { status, stdout } = run('check c.json --array', pretty([bad, good]));
  assert.equal(status, 1);
  assert.match(stdout, /^stdin:3:11: SCHEMA_VIOLATION at \/id.*2 checked, 1 valid/s);
  assert.match(run('check c.json --array', '[{"id":"é"},{"id":7}]').stdout, /^stdin:1:19: /);
  assert.equal(run('size c.json --array --json', pretty([bad, good])).json()[0].measured, 2);
});

test('--array passes nothing that is empty, cut short or no array', (t) => {
  const { run } = project(t, files);
  for (const [input, status, cause] of [
    ['[]', 1, /EMPTY_MESSAGE/],
    ['[\n{},\n{"id":', 2, /stdin:3: the array is cut short, in the item from line 3/],
    ['[{},{}', 2, /cut short/],
    ['{}', 2, /--array needs a JSON array/],
  ]) {
    const result = run('check c.json --array', input);
    assert.equal(result.status, status);
    assert.match(result.stdout + result.stderr, cause);
  }
});

test('a list that passes only because the schema states no type gets a warning', (t) => {
  const { run } = project(t, { 'c.json': { required: ['id'] }, 'list.json': { type: 'array' } });
  assert.match(run('check c.json', pretty([{}, {}])).stderr, /add --array/);
  assert.equal(run('check list.json', pretty([{}, {}])).stderr, '');
});

test("the bodies in SQS's output are checked, and a failure names its message", (t) => {
  const { run, write } = project(t, files);
  const bodies = [good, bad].map((value) => JSON.stringify(value));
  const Messages = bodies.map((Body, n) => ({ MessageId: `m${n}`, ReceiptHandle: 'r', Body }));
  const Records = bodies.map((body, n) => ({ messageId: `m${n}`, receiptHandle: 'r', body }));
  for (const [input, line] of [
    [pretty({ Messages }), 9],
    [pretty({ Records }), 9],
    [pretty(Messages), 8],
    [Messages.map((message) => JSON.stringify(message)).join('\n'), 2],
  ]) {
    const [failure, summary] = run('check c.json --json', input).json();
    assert.deepEqual([failure.messageId, failure.line, summary.valid], ['m1', line, 1]);
  }
  write({ 'event.json': { type: 'object', required: ['receiptHandle'] } });
  assert.equal(run('check event.json', pretty(Records[0])).status, 0);
});
