import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

/** Asks `condition` again and again, and resolves to its first truthy answer. */
export async function until(condition, timeoutMs = 120_000) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(25)) {
    const answer = await condition();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `Still false after ${timeoutMs} ms: ${condition}`);
  }
}
