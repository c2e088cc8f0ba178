// What encode makes of JavaScript values that the language-neutral fixtures cannot describe.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import {
  checkValue,
  decodeForConsume,
  encodeForPublish,
  tryEncodeForPublish,
} from 'queue-contract';
import { anything, digest } from './samples.mjs';

const text = (value) => encodeForPublish(value, anything).toString();
const refusal = (value) => tryEncodeForPublish(value, anything).error;

class Point {
  x = 1;
  y = 2;
  length() {
    return Math.hypot(this.x, this.y);
  }
}

class Money {
  #cents = 5;
  get cents() {
    return this.#cents;
  }
}

const circle = { name: 'a' };
circle.self = circle;

const DATA = {
  'an undefined property': [{ a: undefined, b: 1 }, '{"b":1}'],
  'negative zero': [[-0], '[0]'],
  'a null prototype': [Object.assign(Object.create(null), { a: 1 }), '{"a":1}'],
  'an instance of a data class': [new Point(), '{"x":1,"y":2}'],
  'an object from another realm': [runInNewContext('({ b: [1], a: {} })'), '{"a":{},"b":[1]}'],
  'one object in two places': [Array(2).fill({ a: 1 }), '[{"a":1},{"a":1}]'],
  'a field that is merely named toJSON': [{ toJSON: 1 }, '{"toJSON":1}'],
  'an own __proto__': [JSON.parse('{"__proto__":{"a":1}}'), '{"__proto__":{"a":1}}'],
  'keys that look like indexes': [{ 10: 1, 9: 2, a: 3 }, '{"10":1,"9":2,"a":3}'],
  'an object with hidden properties': [
    Object.defineProperties({ a: 1 }, { b: { value: 2 }, [Symbol('c')]: { value: 3 } }),
    '{"a":1}',
  ],
  'an object that inherits a method': [
    Object.assign(Object.create({ a() {} }), { b: 2 }),
    '{"b":2}',
  ],
  'a frozen object': [Object.freeze({ a: 1 }), '{"a":1}'],
  'a proxy': [new Proxy({ a: [1] }, {}), '{"a":[1]}'],
};
for (const [name, [value, expected]] of Object.entries(DATA)) {
  test(`encodes ${name}`, () => assert.equal(text(value), expected));
}

const NOT_DATA = {
  NaN: [Number.NaN, /NaN/],
  Infinity: [-Infinity, /infinite/],
  'a BigInt': [7n, /BigInt/],
  'a Date': [new Date(0), /Date/],
  'a Date from another realm': [runInNewContext('new Date(0)'), /Date/],
  'a Map': [new Map(), /Map/],
  'a Set': [new Set(), /Set/],
  'a Buffer': [Buffer.from('a'), /binary/],
  'a typed array': [new Float64Array(1), /binary/],
  'an ArrayBuffer': [new ArrayBuffer(1), /binary/],
  'a function': [() => 1, /function/],
  'a symbol': [Symbol('a'), /symbol/],
  'an object with toJSON': [{ toJSON: () => 1 }, /toJSON/],
  'an array with toJSON': [Object.assign([], { toJSON: () => 1 }), /toJSON/],
  'an object with a symbol as a key': [{ a: 1, [Symbol('b')]: 2 }, /symbol as a key/],
  'an object that inherits a field': [
    Object.assign(Object.create({ a: 1 }), { b: 2 }),
    /not plain/,
  ],
  'a URL': [new URL('https://example.com'), /not plain data/],
  'a RegExp': [/a/, /not plain data/],
  'an Error': [new Error('a'), /not plain data/],
  'a Promise': [Promise.resolve(), /not plain data/],
  'a boxed string': [Object('a'), /not plain data/],
  'an instance that keeps its state private': [new Money(), /not plain data/],
};
for (const [name, [value, words]] of Object.entries(NOT_DATA)) {
  test(`refuses ${name}, wherever it stands`, () => {
    const places = { '': value, '/a~1b': { 'a/b': value }, '/list/1': { list: [0, value, 2] } };
    for (const [path, holder] of Object.entries(places)) {
      const { code, issues, hint } = refusal(holder);
      assert.deepEqual([code, issues[0].path], ['UNSUPPORTED_VALUE', path]);
      assert.match(issues[0].message, words);
      assert.ok(hint);
    }
  });
}

test('refuses undefined in an array, a hole and a cycle', () => {
  assert.equal(refusal([1, undefined]).issues[0].path, '/1');
  assert.equal(refusal({ a: Array(3) }).issues[0].path, '/a/0');
  const { code, issues } = refusal({ circle });
  assert.deepEqual([code, issues[0].path], ['UNSUPPORTED_VALUE', '/circle/self']);
  assert.equal(text({ after: true }), '{"after":true}');
});

test('refuses a value nested far deeper than the stack would allow', () => {
  let nested = [];
  for (let depth = 0; depth < 100_000; depth++) nested = [nested];
  assert.equal(refusal(nested).code, 'TOO_DEEP');
});

test('stops at 16 MiB on a value that doubles by shared references', () => {
  let doubled = ['x'.repeat(100)];
  for (let level = 0; level < 50; level++) doubled = [doubled, doubled];
  const { code, bytes, message, largestFields } = refusal({ small: 1, doubled });
  assert.equal(code, 'MESSAGE_TOO_LARGE');
  assert.ok(bytes > 16 << 20 && bytes < 17 << 20);
  assert.match(message, /at least/);
  assert.equal(largestFields[0].path, '/doubled');
  assert.equal(text([1]), '[1]');
});

test('names a single string that is past 16 MiB', () => {
  const { bytes, largestFields } = refusal({ a: 1, huge: 'x'.repeat(20 << 20) });
  assert.ok(bytes > 20 << 20);
  assert.equal(largestFields[0].path, '/huge');
});

test('reads each property once, so what is checked is what is sent', () => {
  let reads = 0;
  const shifty = {
    ...digest,
    get job_id() {
      return reads++ === 0 ? 'first' : 7;
    },
  };
  assert.equal(decodeForConsume(encodeForPublish(shifty)).job_id, 'first');
  assert.equal(reads, 1);
});

test('a getter may itself encode and decode', () => {
  const outer = {
    before: 'a',
    get inner() {
      return decodeForConsume(encodeForPublish(digest)).customer_id;
    },
    later: 'z',
  };
  assert.equal(text(outer), '{"before":"a","inner":"customer_0042","later":"z"}');
});

test("a getter's own error comes through, and the next call is unharmed", () => {
  const failure = new RangeError('mine');
  const thrower = {
    get a() {
      throw failure;
    },
  };
  assert.throws(() => tryEncodeForPublish({ list: [thrower] }, anything), failure);
  assert.equal(text({ list: [{}] }), '{"list":[{}]}');
});

test('what Object.prototype was given is no part of a message', (t) => {
  Object.prototype.polluted = 'x';
  t.after(() => delete Object.prototype.polluted);
  assert.equal(text({ a: 1 }), '{"a":1}');
});

test('encoded bytes stay as they are when the next message is encoded', () => {
  const first = encodeForPublish({ a: 'first' }, anything);
  for (let count = 0; count < 2000; count++) encodeForPublish({ a: `other ${count}` }, anything);
  assert.ok(Buffer.isBuffer(first));
  assert.equal(first.toString(), '{"a":"first"}');
});

test("checkValue applies decode's checks, and returns a copy", () => {
  const checked = checkValue(digest);
  assert.deepEqual(checked, digest);
  assert.notEqual(checked, digest);
  const refused = {
    SCHEMA_VIOLATION: { ...digest, job_id: '' },
    UNSUPPORTED_VERSION: { ...digest, schema_version: 2 },
    MESSAGE_TOO_LARGE: { ...digest, t: '界'.repeat(90_000) },
    UNSAFE_NUMBER: { ...digest, id: 2 ** 53 },
    EMPTY_MESSAGE: undefined,
  };
  for (const [code, value] of Object.entries(refused)) {
    assert.throws(() => checkValue(value), { code });
  }
});
