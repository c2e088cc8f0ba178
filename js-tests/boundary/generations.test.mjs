// Once the values of a literal have outlived a collection, V8 makes that literal's later values in
// the old generation, where each keeps a whole message alive. That halves the speed of decoding.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';

// V8 decides on a literal while its code is unoptimised, and acts on it in optimised code.
const PROGRAM = `
  import { setFlagsFromString } from 'node:v8';
  import { decodeForConsume, defineContract } from 'queue-contract';
  const contract = defineContract({ name: 'order', schema: { type: 'object' } });
  const lines = Array.from({ length: 30 }, (_, id) => ({ id, tags: ['a'] }));
  const body = Buffer.from(JSON.stringify({ lines }));
  const decode = () => decodeForConsume(body, contract);

  for (let round = 0; round < 3; round++) {
    globalThis.backlog = Array.from({ length: 300 }, decode);
    gc({ type: 'minor' });
  }
  setFlagsFromString('--turbofan');
  for (let count = 0; count < 5000; count++) decode();

  gc({ type: 'minor' });
  const order = decode();
  const parts = { order, lines: order.lines, line: order.lines[0], tags: order.lines[0].tags };
  console.log(JSON.stringify(Object.keys(parts).filter((name) => !%InYoungGeneration(parts[name]))));`;

const FLAGS = [
  '--allow-natives-syntax',
  '--expose-gc',
  '--no-turbofan',
  '--no-concurrent-recompilation',
  '--min-semi-space-size=16',
  '--max-semi-space-size=16',
];

test('a backlog that was held once does not put later messages in the old generation', () => {
  const args = [...FLAGS, '--input-type=module', '--eval', PROGRAM];
  const old = execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  assert.deepEqual(JSON.parse(old), []);
});
