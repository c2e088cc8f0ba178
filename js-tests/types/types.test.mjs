import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

function assertCompiles(compiler, ...args) {
  const tsc = fileURLToPath(new URL(`../../node_modules/${compiler}/bin/tsc`, import.meta.url));
  const options = { cwd: fileURLToPath(new URL('.', import.meta.url)), encoding: 'utf8' };
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...args], options);
  assert.equal(stdout, '');
  assert.equal(status, 0);
}

test('types flow from schemas, and the wrong lines do not compile', () => {
  assertCompiles('typescript');
});

test('the oldest TypeScript that the manual names reads every declaration that a service imports', () => {
  const settings = ['--strict', '--noEmit', '--target', 'es2022', '--module', 'nodenext'];
  assertCompiles('typescript-5.4', ...settings, '--types', 'node', 'oldest.ts');
});
