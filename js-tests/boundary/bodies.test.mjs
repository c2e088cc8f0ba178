// The kinds of body that decode takes, and the values that it gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { decodeForConsume, InvalidMessageError, tryDecodeForConsume } from 'queue-contract';
import { anything, digest } from './samples.mjs';

const json = JSON.stringify(digest);
const bytes = new TextEncoder().encode(json);

test('takes a string, a view into a larger buffer, an ArrayBuffer, and bytes of another realm', () => {
  const bodies = [
    json,
    bytes,
    Buffer.from(`xx${json}yy`).subarray(2, -2),
    bytes.buffer,
    runInNewContext('new Uint8Array(bytes)', { bytes }),
    runInNewContext('new Uint8Array(bytes).buffer', { bytes }),
  ];
  for (const body of bodies) assert.deepEqual(decodeForConsume(body), digest);
});

test('a missing body is an empty message', () => {
  for (const body of [null, undefined, '', new ArrayBuffer(0)]) {
    assert.equal(tryDecodeForConsume(body).error.code, 'EMPTY_MESSAGE');
  }
});

test('a wrong call is a TypeError, also from the try form', () => {
  for (const body of [digest, [123, 125], 7, new Uint16Array(2)]) {
    assert.throws(
      () => tryDecodeForConsume(body),
      (error) => error instanceof TypeError && !(error instanceof InvalidMessageError),
    );
  }
  assert.throws(() => decodeForConsume(digest), /checkValue/);
  for (const contract of [null, {}, 'weeklyDigest', 0]) {
    assert.throws(() => tryDecodeForConsume(json, contract), {
      name: 'TypeError',
      message: /defineContract/,
    });
  }
});

test('a lone surrogate in a string body is refused at its path, and U+FFFD is not', () => {
  const { code, issues } = tryDecodeForConsume('{"é":"\ufffd","t":"ok\ud83d"}', anything).error;
  assert.deepEqual([code, issues[0].path], ['INVALID_UTF8', '/t']);
  assert.deepEqual(decodeForConsume('["\ufffd"]', anything), ['\ufffd']);
});

test('a huge body is refused by its size, before its bytes are looked at', () => {
  const { code, bytes, limit } = tryDecodeForConsume(Buffer.allocUnsafe(200e6)).error;
  assert.deepEqual([code, bytes, limit], ['MESSAGE_TOO_LARGE', 200e6, 262_144]);
});

test("keys that are special in JavaScript are ordinary own keys, however often they're seen", () => {
  const body =
    '{"__proto__":{"admin":true},"constructor":1,"toString":2,"\\"};throw 1;//\\u2028":3}';
  for (let sighting = 0; sighting < 200; sighting++) {
    const value = decodeForConsume(body, anything);
    assert.deepEqual(Object.entries(value), Object.entries(JSON.parse(body)));
    assert.equal(Object.getPrototypeOf(value), Object.prototype);
  }
});

test('a result stays as it is when the body and the module are used again', () => {
  const body = Buffer.from('{"ascii":"a long enough text","wide":"ein größerer Text","n":[0.5]}');
  const expected = JSON.parse(body);
  const value = decodeForConsume(body, anything);
  body.fill(0);
  decodeForConsume(JSON.stringify(['ß'.repeat(100_000), 1.25]), anything);
  assert.deepEqual(value, expected);
});

test('a message that is nearly of a well-known shape is read for what it is', () => {
  const long = 'a key that takes three chunks to compare';
  const usual = `{"a":1,"é":2,"${long}":3}`;
  const others = [
    '{"a":1}',
    '{"a":1,"éé":2}',
    '{"\\u0061":1,"é" : 2}',
    `{"a":1,"é":2,"${long}":3,"more":4}`,
    `{"a":1,"é":2,"${long}s":3}`,
    `{"a":1,"é":2,"${long.replace('three', 'THREE')}":3}`,
    `{"a":1,"é":2,"${long.replace('compare', 'comparE')}":3}`,
  ];
  const refused = [
    ['DUPLICATE_KEY', `${usual.slice(0, -1)},"a":4}`],
    ['DUPLICATE_KEY', '{"a":1,"é":2,"\\u0061":3}'],
    ...Array.from(usual.slice(1), (_, length) => ['MALFORMED_JSON', usual.slice(0, length + 1)]),
  ];
  const afterTheUsual = (body) => {
    for (let sighting = 0; sighting < 40; sighting++) decodeForConsume(usual, anything);
    return tryDecodeForConsume(body, anything);
  };
  for (const body of others) assert.deepEqual(afterTheUsual(body).value, JSON.parse(body));
  for (const [code, body] of refused) assert.equal(afterTheUsual(body).error?.code, code, body);
});
