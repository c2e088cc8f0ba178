import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createStore } from 'queue-contract/store';
import { memoryAdapter, Tables } from '../../pkg/esm/internals.js';

// The memory adapter has every required member, and no optional one.
const whole = memoryAdapter(new Tables(Date.now));

function assertRefused(adapter, message) {
  assert.throws(() => createStore(adapter), { name: 'TypeError', message });
}

test('an adapter that lacks a required member is refused, and the member is named', () => {
  for (const [name, member] of Object.entries(whole)) {
    const kind = typeof member === 'function' ? 'a function' : 'an object';
    assertRefused({ ...whole, [name]: undefined }, `adapter.${name} must be ${kind}.`);
    for (const method of Object.keys(member)) {
      const lacking = { ...whole, [name]: { ...member, [method]: undefined } };
      assertRefused(lacking, `adapter.${name}.${method} must be a function.`);
    }
  }
});

test('what is no adapter is refused', () => {
  for (const given of [undefined, null, 'postgres://', () => whole]) {
    assertRefused(given, 'adapter must be an object.');
  }
});

test('members may be inherited, as those of a class are', async () => {
  assert.deepEqual(await createStore(Object.create(whole)).status(), []);
});
