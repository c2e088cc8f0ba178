// Both calls learn the lists of keys that come often, in bounded tables. No result may depend on
// what has been learned or forgotten.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import canonicalize from 'canonicalize';
import {
  checkValue,
  decodeForConsume,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { anything } from './samples.mjs';

/** More often than either side needs to learn a list. */
const OFTEN = 40;
const objectOf = (keys) => Object.fromEntries(keys.map((key, at) => [key, at]));

function assertCarried(value) {
  const json = JSON.stringify(value);
  assert.equal(encodeForPublish(value, anything).toString(), canonicalize(value));
  assert.equal(JSON.stringify(decodeForConsume(json, anything)), json);
  assert.equal(JSON.stringify(checkValue(value, anything)), json);
}

function often(check) {
  for (let count = 0; count < OFTEN; count++) check();
}

test('lists that begin alike are told apart', () => {
  const long = 'k'.repeat(40);
  const lists = [
    ['id'],
    ['id', 'a'],
    ['id', 'ab'],
    ['id', 'a', 'é'],
    ['a', 'id'],
    ['', 'id'],
    ['id', `${long}1`],
    ['id', `${long}2`],
    ...[28, 29, 30, 31].map((length) => ['id', 'k'.repeat(length)]),
    ...Array.from({ length: 50 }, (_, at) => ['id', `alternative${at}`]),
    ...[127, 128, 256, 257].map((count) => Array.from({ length: count }, (_, at) => `f${at}`)),
  ];
  often(() => {
    for (const keys of lists) assertCarried(objectOf(keys));
  });
});

test('a member may hold anything, whatever it held when its list was learned', () => {
  const texts = [0, 1, 31, 32, 33, 200].map((length) => 't'.repeat(length));
  const values = [
    ...texts,
    'é',
    'a"b',
    0,
    -1,
    0.5,
    2 ** 40,
    null,
    true,
    [],
    ['a', ['b'], 1],
    { a: 'b' },
  ];
  for (const [at, usual] of values.entries()) {
    const around = (value) => ({ [`before${at}`]: 'a', value, number: 1, last: 'z' });
    // Short messages are built by other code than long ones.
    for (const wrap of [around, (value) => ['p'.repeat(200), around(value)]]) {
      often(() => assertCarried(wrap(usual)));
      for (const value of values) assertCarried(wrap(value));
    }
  }
});

test('a learned list lets no duplicate and no broken text through', () => {
  often(() => assertCarried({ first: 1, second: 2 }));
  const codeOf = (text) => tryDecodeForConsume(text, anything).error?.code;
  assert.equal(codeOf('{"first":1,"second":2,"first":3}'), 'DUPLICATE_KEY');
  assert.equal(codeOf('{"first":1,"second":2,}'), 'MALFORMED_JSON');
  assert.equal(codeOf('{"first":1,"second":'), 'MALFORMED_JSON');
  const spaced = decodeForConsume('{ "first": 1, "second" : 2 }', anything);
  assert.deepEqual(spaced, { first: 1, second: 2 });
});

test('results stay right when there are more lists than the tables hold', () => {
  for (let list = 0; list < 2300; list++) {
    const value = objectOf([`${list.toString(36)}_key`, 'shared']);
    assertCarried(Array(OFTEN).fill(value));
    assertCarried(value);
  }
  // Keys that never come again make encode give up its table too.
  for (let message = 0; message < 20; message++) {
    encodeForPublish(
      objectOf(Array.from({ length: 9000 }, (_, at) => `${message}.${at}`)),
      anything,
    );
  }
  often(() => assertCarried({ shared: 1, '0_key': { b: 1, a: 2 } }));
});

test('encode reports faults in the order of the value, not of its sorted keys', () => {
  const numbers = defineContract({
    name: 'n',
    schema: { additionalProperties: { type: 'number' } },
  });
  often(() => {
    const { issues } = tryEncodeForPublish({ z: 'a', a: 'b' }, numbers).error;
    assert.deepEqual([issues[0].path, issues[1].path], ['/z', '/a']);
    const { error } = tryEncodeForPublish({ z: 2 ** 53, a: '\ud800', m: new Date() }, anything);
    assert.deepEqual([error.code, error.issues[0].path], ['UNSAFE_NUMBER', '/z']);
    assert.equal(tryEncodeForPublish({ z: 1, a: '\ud800' }, anything).error.code, 'INVALID_UTF8');
  });
});

test('a schema sees the keys and the text of an encoded value as they are', () => {
  const properties = { 'a"b': { const: 'line\nbreak' }, é: { const: 'ü😀' }, n: { const: 1.5 } };
  const schema = { properties, required: Object.keys(properties), additionalProperties: false };
  const contract = defineContract({ name: 'odd', schema });
  const value = { n: 1.5, é: 'ü😀', 'a"b': 'line\nbreak' };
  often(() => {
    assert.equal(encodeForPublish(value, contract).toString(), canonicalize(value));
    for (const key of Object.keys(value)) {
      const { error } = tryEncodeForPublish({ ...value, [key]: 'other\n' }, contract);
      assert.equal(error.issues[0].path, `/${key}`);
    }
  });
});

test('encode stops at 16 MiB of keys too', () => {
  const key = 'k'.repeat(3 << 20);
  let value = 1;
  for (let level = 0; level < 40; level++) value = { [key]: value };
  const { code, bytes } = tryEncodeForPublish(value, anything).error;
  assert.equal(code, 'MESSAGE_TOO_LARGE');
  assert.ok(bytes > 16 << 20 && bytes < 20 << 20);
});
