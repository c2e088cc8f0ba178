// Maps, numbers and long text each have a way of their own through the boundary, which it takes only
// once it has seen enough of them. Whichever way is taken, the result is what JSON.parse gives.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import canonicalize from 'canonicalize';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  encodeToString,
  unwrapEnvelope,
} from 'queue-contract';
import { z } from 'zod';
import { KINDS } from '../../bench/kinds.mjs';

const anything = defineContract({ name: 'anything', schema: true });
const keys = (count, prefix) => Array.from({ length: count }, (_, at) => `"${prefix}${at}":${at}`);

/** Also compares the order of keys, which deepEqual does not. */
function assertSame(actual, expected) {
  assert.deepEqual(actual, expected);
  assert.equal(JSON.stringify(actual), JSON.stringify(expected));
}

for (const { name, zod, make } of KINDS) {
  test(`${name}: every call agrees with JSON`, () => {
    const contract = defineContract({ name: 'own', schema: zod });
    for (let bytes = 0, count = 0; bytes < 300_000 && count < 600; count++) {
      const text = JSON.stringify(make(1));
      const value = JSON.parse(text);
      bytes += text.length;
      assertSame(decodeForConsume(count % 2 ? text : Buffer.from(text), contract), value);
      assertSame(checkValue(value, contract), value);
      assert.equal(encodeToString(value, contract), canonicalize(value));
      assert.equal(String(encodeForPublish(value, contract)), canonicalize(value));
    }
  });
}

test('a map may have any key or value, at any size', () => {
  const odd = ['"__proto__":1', '"é":2', '"a\\"":3', '"4000000":4', '"z":"}"', '"z":"é"', '"z":-0'];
  for (const count of [0, 7, 127, 128]) {
    for (const [n, member] of odd.entries()) {
      const text = `[{${[...keys(count, `k${n}_`), member]} },{"after":{}}]`;
      assertSame(decodeForConsume(text, anything), JSON.parse(text));
      const withoutSign = JSON.parse(text.replace('-0', '0'));
      assertSame(checkValue(JSON.parse(text), anything), withoutSign);
    }
  }
});

test("in a map of new keys, dates are read and a library's rule for __proto__ holds", () => {
  const dates = defineContract({ name: 'dates', schema: z.record(z.string(), z.date()) });
  const value = Object.fromEntries(keys(8, 'at').map((key) => [key.slice(1, 4), new Date(0)]));
  assert.deepEqual(decodeForConsume(JSON.stringify(value), dates), value);
  const schema = z.record(z.string(), z.number());
  for (const count of [8, 200]) {
    const text = `{${[...keys(count, `of${count}_`), '"__proto__":1']}}`;
    const decoded = decodeForConsume(text, defineContract({ name: 'numbers', schema }));
    assert.deepEqual(decoded, schema.parse(JSON.parse(text)));
  }
});

test('a checked value shares no object with the one that was given', () => {
  for (let count = 0; count < 20; count++) {
    const value = { list: [{ id: 1 }], none: {}, gone: undefined };
    const copy = checkValue(value, anything);
    assertSame(copy, { list: [{ id: 1 }], none: {} });
    assert.ok(copy.list !== value.list && copy.list[0] !== value.list[0]);
  }
});

test('encodeToString writes keys beyond ASCII, and refuses as encodeForPublish does', () => {
  for (let count = 0; count < 20; count++)
    assert.equal(encodeToString({ größe: 1, a: 'b' }, anything), '{"a":"b","größe":1}');
  assert.throws(() => encodeToString({ id: '\ud800' }, anything), { code: 'INVALID_UTF8' });
  const even = defineContract({ name: 'even', schema: z.int().refine((n) => n % 2 === 0) });
  assert.throws(() => encodeToString(1, even), { code: 'SCHEMA_VIOLATION' });
});

test('any number of different envelopes can be used in turn', () => {
  for (let count = 0; count < 600; count++) {
    const field = `field${count % 300}`;
    const { body } = unwrapEnvelope(`{"${field}":${count}}`, { payload: `/${field}` });
    assert.equal(String(body), String(count));
  }
});
