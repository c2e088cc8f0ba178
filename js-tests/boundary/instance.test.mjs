// The life of the WebAssembly instance. This file wraps the constructor before the first one is made.
import assert from 'node:assert/strict';
import { test } from 'node:test';

const instances = [];
let trapNextCall = false;

WebAssembly.Instance = class extends WebAssembly.Instance {
  get exports() {
    const exports = super.exports;
    instances.push(this);
    // A slot that holds no contract makes Rust panic in the middle of a call.
    const consume = (slot, ...rest) => exports.consume(trapNextCall ? 99_999 : slot, ...rest);
    return { ...exports, consume };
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

test('a contract still works after thousands of newer ones', () => {
  const contracts = Array.from({ length: 2500 }, (_, at) =>
    defineContract({ name: `c${at}`, schema: { const: at } }),
  );
  for (const at of [0, 1, 1500, 2499]) {
    assert.equal(decodeForConsume(`${at}`, contracts[at]), at);
    assert.throws(() => decodeForConsume('-1', contracts[at]), { code: 'SCHEMA_VIOLATION' });
  }
});
