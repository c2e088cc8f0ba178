// Judges a change, and runs each example through the two real contracts.
import assert from 'node:assert/strict';

/** `api` has `defineContract`, `checkCompatibility` and `tryDecodeForConsume`. */
export function judge(api, change) {
  const [deployed, proposed] = [change.deployed, change.proposed].map(api.defineContract);
  const start = performance.now();
  const { deployOrder, findings } = api.checkCompatibility(deployed, proposed);
  const ms = performance.now() - start;
  // An example is in its form on the wire, where a date is a string.
  const accepts = (contract, value) => api.tryDecodeForConsume(JSON.stringify(value), contract).ok;
  for (const { breaks, example } of findings.filter((finding) => 'example' in finding)) {
    const verdicts = [accepts(deployed, example), accepts(proposed, example)];
    assert.deepEqual(
      verdicts,
      [breaks === 'new-consumers', breaks === 'old-consumers'],
      change.name,
    );
  }
  return { deployOrder, findings, ms, isDecided: findings.every((it) => 'example' in it) };
}
