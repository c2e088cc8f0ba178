import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, tryDecodeForConsume } from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import { missing } from '../support/suites.mjs';
import { hardChanges } from './hard-changes.mjs';
import { OCTOKIT, octokitChanges } from './octokit-changes.mjs';
import { judge } from './verdict.mjs';
import { zodChanges } from './zod-changes.mjs';

process.removeAllListeners('warning');

const api = { defineContract, checkCompatibility, tryDecodeForConsume };

for (const change of zodChanges) {
  test(`zod: ${change.name}`, () => {
    const { deployOrder, isDecided } = judge(api, change);
    assert.deepEqual([deployOrder, isDecided], [change.deployOrder, true]);
  });
}

test("at least 95 in 100 edits of octokit's schemas are decided", {
  skip: missing(OCTOKIT),
}, () => {
  const verdicts = [...octokitChanges(76)].map((it) => ({ name: it.name, ...judge(api, it) }));
  const undecided = verdicts.filter(({ isDecided }) => !isDecided).map(({ name }) => name);
  assert.ok(undecided.length <= 0.05 * verdicts.length, undecided.join('\n'));
  // Calling everything safe would decide it too. Few edits leave every message as it was.
  assert.ok(verdicts.filter(({ deployOrder }) => deployOrder === 'any').length < 10);
});

for (const { path, ...change } of hardChanges()) {
  test(`${path ? 'unproven, with its place' : 'decided'}: ${change.name}`, () => {
    const { deployOrder, findings, isDecided } = judge(api, change);
    if (!path) return assert.deepEqual([deployOrder, isDecided], [change.deployOrder, true]);
    const unproven = findings.filter(({ code }) => code === 'UNPROVEN');
    assert.ok(unproven.length > 0);
    for (const finding of unproven) assert.ok(finding.path.startsWith(path), finding.path);
  });
}
