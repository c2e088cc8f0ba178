export interface BackoffPolicy {
  readonly baseMs: number;
  readonly maxMs: number;
}

/**
 * Returns the wait after failure number `failures` (counted from 1), in whole milliseconds. The
 * ceiling doubles from `baseMs` up to `maxMs`, and the wait is a random time between half the
 * ceiling and the ceiling. This jitter spreads out jobs that failed together, and retries none of
 * them immediately.
 */
export function backoffMs(
  failures: number,
  { baseMs, maxMs }: BackoffPolicy,
  random: () => number = Math.random,
): number {
  // The exponent is capped because a base of 0 times Infinity would be NaN.
  const ceiling = Math.min(maxMs, baseMs * 2 ** Math.min(failures - 1, 64));
  return Math.ceil((ceiling * (1 + random())) / 2);
}
