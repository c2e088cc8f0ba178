// The life of the WebAssembly instance. This file wraps the constructor before the first one is made.
import assert from 'node:assert/strict';
import { test } from 'node:test';

const instances = [];
let trapNextCall = false;
const calls = { compile: 0, release: 0 };

WebAssembly.Instance = class extends WebAssembly.Instance {
  get exports() {
    const exports = super.exports;
    instances.push(this);
    // A slot that holds no contract makes Rust panic in the middle of a call.
    const consume = (slot, ...rest) => exports.consume(trapNextCall ? 99_999 : slot, ...rest);
    const counted = Object.keys(calls).map((name) => [
      name,
      (...args) => ++calls[name] && exports[name](...args),
    ]);
    return { ...exports, ...Object.fromEntries(counted), consume };
  }
};
const { decodeForConsume, defineContract, encodeForPublish } = await import('queue-contract');

const digest = { schema_version: 1, job_id: 'j', customer_id: 'c', digest_ref: 'd' };
const body = JSON.stringify(digest);

test('importing the package compiles nothing', () => assert.equal(instances.length, 0));

test('after a trap that call throws, and the next one gets a fresh instance', () => {
  const own = defineContract({ name: 'own', schema: { required: ['job_id'] } });
  for (let count = 0; count < 100; count++) decodeForConsume(body);
  const before = instances.length;

  trapNextCall = true;
  assert.throws(() => decodeForConsume(body), WebAssembly.RuntimeError);
  trapNextCall = false;

  for (let count = 0; count < 100; count++) {
    assert.deepEqual(decodeForConsume('{"job_id":1}', own), { job_id: 1 });
    assert.deepEqual(decodeForConsume(encodeForPublish(digest)), digest);
  }
  assert.equal(instances.length, before + 1);
});

test('a large body that is refused within its limit does not cost an instance', () => {
  const list = defineContract({ name: 'list', schema: { type: 'array' }, maxBytes: 4 << 20 });
  const before = instances.length;
  for (let count = 0; count < 3; count++) {
    const text = `"${'a'.repeat(2 << 20)}"`;
    assert.throws(() => decodeForConsume(text, list), { code: 'SCHEMA_VIOLATION' });
  }
  assert.equal(instances.length, before);
});

const numbered = (at) => defineContract({ name: `c${at}`, schema: { const: at } });

for (const length of [1025, 2500]) {
  test(`${length} contracts used in turn are each compiled at most twice`, () => {
    const before = calls.compile;
    const contracts = Array.from({ length }, (_, at) => numbered(at));
    for (let round = 0; round < 3; round++) {
      for (const [at, contract] of contracts.entries()) {
        assert.equal(decodeForConsume(`${at}`, contract), at);
      }
    }
    assert.throws(() => decodeForConsume('-1', contracts[0]), { code: 'SCHEMA_VIOLATION' });
    assert.ok(calls.compile - before <= 2 * length, `${calls.compile - before} compilations`);
  });
}

test('a busy loop that drops its contracts keeps no more than 1,024 compiled', () => {
  const before = calls.compile - calls.release;
  for (let at = 0; at < 3000; at++) decodeForConsume(`${at}`, numbered(at));
  assert.ok(calls.compile - calls.release - before <= 1024);
});
