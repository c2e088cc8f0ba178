// Hardened services freeze Error.prototype. Assigning `name` or `message` to an error then throws,
// unless its class has one of its own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

/** The lines that a module prints. */
function run(code, flags = []) {
  const args = [...flags, '--no-warnings', '--input-type=module', '--eval', code];
  return execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' }).trim().split('\n');
}

const PROGRAM = `
  for (const part of ['compat', 'consumer', 'postgres', 'producer', 'testing']) {
    await import('queue-contract/' + part);
  }
  const { defineContract, tryDecodeForConsume, tryEncodeForPublish } = await import('queue-contract');
  const errors = [tryDecodeForConsume('{').error, tryEncodeForPublish({}).error];
  try {
    defineContract({ name: 'wrong', schema: { type: 7 } });
  } catch (error) {
    errors.push(error);
  }
  console.log(errors.map(({ name, code }) => code ? name + ' ' + code : name).join('\\n'));`;

for (const [way, flags, prelude] of [
  ['Object.freeze(Error.prototype)', [], 'Object.freeze(Error.prototype);'],
  ['--frozen-intrinsics', ['--frozen-intrinsics'], ''],
]) {
  test(`it loads, and refuses messages, after ${way}`, () => {
    assert.deepEqual(run(prelude + PROGRAM, flags), [
      'InvalidMessageError MALFORMED_JSON',
      'InvalidMessageError SCHEMA_VIOLATION',
      'ContractDefinitionError',
    ]);
  });
}

test('every error class can still be constructed', () => {
  const folder = join(root, 'pkg/esm');
  const urls = filesUnder(folder)
    .filter((file) => /^(?!cli\/|console\/).*\.js$/.test(file))
    .map((file) => pathToFileURL(join(folder, file)));
  // Frozen after the imports, because the brokers' own clients may not load otherwise.
  const names = run(`
    const modules = await Promise.all(${JSON.stringify(urls)}.map((url) => import(url)));
    Object.freeze(Error.prototype);
    const firsts = { PublishAllError: [{ ok: false, error: {} }], SnoozeError: { delayMs: 1 } };
    for (const value of new Set(modules.flatMap(Object.values))) {
      if (!(value?.prototype instanceof Error)) continue;
      console.log(new value(firsts[value.name] ?? 'CODE', {}, {}).name);
    }`);
  assert.ok(names.includes('TransportError') && names.includes('LeaseLostError'));
});
