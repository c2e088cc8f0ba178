import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RateLimitedError } from 'queue-contract/consumer';

const NOW = Date.UTC(2031, 10, 6, 8, 49, 7);
const VALUES = [
  ['120', 120_000],
  [' 120 ', 120_000],
  [120, 120_000],
  ['1.5', 1500],
  ['0', 0],
  [new Date(NOW + 1500), 1500],
  [new Date(Number.NaN), undefined],
  ['Thu, 06 Nov 2031 08:49:37 GMT', 30_000],
  ['Thursday, 06-Nov-31 08:49:37 GMT', 30_000],
  ['Thu Nov  6 08:49:37 2031', 30_000],
  ['Sun Nov 16 08:49:07 2031', 10 * 86_400_000],
  ['Sunday, 06-Nov-94 08:49:37 GMT', 0],
  ['Thu, 06 Nov 2031 08:00:00 GMT', 0],
  ['Mon, 31 Nov 2031 08:49:37 GMT', undefined],
  ['Thu, 06 Nov 2031 24:49:37 GMT', undefined],
  ['-5', undefined],
  ['soon', undefined],
  ['', undefined],
  [null, undefined],
  [undefined, undefined],
  [Number.NaN, undefined],
];

for (const [zone, offset] of [
  ['Asia/Kathmandu', -345],
  ['America/Los_Angeles', 480],
]) {
  test(`Retry-After is read in seconds and in all three date forms, in ${zone}`, (t) => {
    process.env.TZ = zone;
    assert.equal(new Date(NOW).getTimezoneOffset(), offset);
    t.mock.method(Date, 'now', () => NOW);
    for (const [retryAfter, ms] of VALUES) {
      assert.equal(new RateLimitedError({ retryAfter }).retryAfterMs, ms, String(retryAfter));
    }
  });
}
