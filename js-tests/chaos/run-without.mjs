// npm run chaos:without -- [nothing] [fencing] [renewal] [decision] [tombstone] [deadline] [--seed 1]
// Shows that the chaos run can fail: it runs on copies of the package, each without one safeguard.
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installDependencies } from '../../scripts/dependencies.mjs';
import { root } from '../../scripts/shell.mjs';
import { inWords, readArguments } from '../support/long-run.mjs';
import { edited, SAFEGUARDS } from './safeguards.mjs';

const BROKER = 'bullmq';
const COPIES = { nothing: { edits: [] }, ...SAFEGUARDS };

const { names, seed } = readArguments({ seed: 1 }, Object.keys(COPIES));
installDependencies();
// This installs the servers too, here rather than in each copy.
const { FEWEST_JOBS, skipChaos } = await import('./chaos.mjs');
const skip = await skipChaos(BROKER);
if (skip) throw new Error(skip);

/** The tests are copied too, because they import the package that they lie in. */
async function runOnCopy(edits) {
  const copy = mkdtempSync(join(tmpdir(), 'queue-contract-copy-'));
  try {
    for (const name of ['package.json', 'pkg', 'js-tests', 'scripts']) {
      cpSync(join(root, name), join(copy, name), { recursive: true });
    }
    for (const name of ['node_modules', '.toolchain'])
      symlinkSync(join(root, name), join(copy, name));
    for (const edit of edits) writeFileSync(...edited(edit, join(copy, 'pkg/esm')));
    const { runChaos } = await import(pathToFileURL(join(copy, 'js-tests/chaos/chaos.mjs')));
    return await runChaos(BROKER, { seed, jobs: FEWEST_JOBS });
  } finally {
    rmSync(copy, { recursive: true });
  }
}

for (const name of names) {
  const { edits, failure } = COPIES[name];
  const { failures } = await runOnCopy(edits);
  const found = inWords(failures);
  const isAsExpected = failure ? failure in failures : !found;
  if (!isAsExpected) process.exitCode = 1;
  const verdict = isAsExpected ? 'as it must' : `WRONG, expected ${failure ?? 'a pass'}`;
  console.log(`without ${name}: ${found ? `fails with ${found}` : 'passes'} (${verdict})`);
}
