// WebAssembly memory never shrinks, so one runaway value must not stay with the process.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { checkValue, decodeForConsume, encodeForPublish } from 'queue-contract';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** The heap and all buffers, the module's among them. Buffers are freed a moment after a collection. */
async function megabytesInUse() {
  for (let round = 0; round < 3; round++) await sleep(10, collectGarbage());
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 1e6;
}

const digest = { schema_version: 1, job_id: 'j', customer_id: 'c', digest_ref: 'd' };
const rows = () => Array.from({ length: 550_000 }, (_, id) => ({ id, ok: true }));
const roundTrip = () => assert.deepEqual(decodeForConsume(encodeForPublish(digest)), digest);

roundTrip();
const before = await megabytesInUse();

// Each is 13 MB or more as JSON.
for (const [name, call, make, code = 'MESSAGE_TOO_LARGE'] of [
  ['a string', encodeForPublish, () => '界'.repeat(4_400_000)],
  ['a string past 16 MiB', encodeForPublish, () => '界'.repeat(6_000_000)],
  ['numbers', encodeForPublish, () => new Array(6_500_000).fill(1)],
  ['objects, then a Map', encodeForPublish, () => [rows(), new Map()], 'UNSUPPORTED_VALUE'],
  ['objects', checkValue, rows],
]) {
  test(`memory is given back after ${call.name} refuses ${name}`, async () => {
    assert.throws(() => call({ ...digest, data: make() }), { code });
    const kept = (await megabytesInUse()) - before;
    assert.ok(kept < 4, `${kept} MB`);
    roundTrip();
  });
}

test('objects with a key such as "1023" take about the memory that JSON.parse gives them', async () => {
  const sameKey = () => '{"1023":1}';
  const otherKeys = (_, index) => `{"${1000 + (index % 9000)}":1}`;
  for (const item of [sameKey, otherKeys]) {
    const body = JSON.stringify(digest).replace(
      '}',
      `,"more":[${Array.from({ length: 23_000 }, item)}]}`,
    );
    const held = [];
    const taken = [];
    for (const parse of [JSON.parse, decodeForConsume]) {
      const start = await megabytesInUse();
      held.push(parse(body));
      taken.push((await megabytesInUse()) - start);
    }
    assert.deepEqual(held[1], held[0]);
    assert.ok(taken[1] < 2 * taken[0] + 4, `${taken} MB`);
  }
});
