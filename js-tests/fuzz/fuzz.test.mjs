// A short run of the fuzzer. `npm run fuzz` makes long ones.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fuzz, TARGET_NAMES } from './fuzz.mjs';

test('the built module agrees with its oracles', async () => {
  const findings = [];
  const onFinding = (finding) => findings.push(finding);
  const { value } = await fuzz({ seed: 1, targets: TARGET_NAMES, end: 4000, onFinding }).next();
  assert.deepEqual(findings, []);
  for (const [target, { accepted, refused }] of Object.entries(value.tally)) {
    assert.ok(
      accepted > 100 && refused > 100,
      `${target}: ${accepted} accepted, ${refused} refused`,
    );
  }
});
