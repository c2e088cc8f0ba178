/** As milliseconds this is in 1973, and as seconds in 5138. */
const SECONDS_BELOW = 1e11;

/**
 * Reads a broker's time as epoch milliseconds. Brokers and producers count in seconds, microseconds
 * and nanoseconds too. A misread time would drop a job as erased, or run one that is.
 */
export function epochMsOf(time: unknown): number | undefined {
  let count = typeof time === 'string' && Number.isNaN(+time) ? Date.parse(time) : Number(time);
  if (!(count > 0 && count < Infinity)) return undefined;
  // A whole second counts as its end, so that a job from just after an erasure still runs.
  if (count < SECONDS_BELOW) return count * 1000 + (Number.isInteger(count) ? 999 : 0);
  if (count < SECONDS_BELOW * 1000) return count;
  while (count >= SECONDS_BELOW * 1000) count = Math.round(count / 1000);
  // A count that comes out before 2001 is in another unit or epoch, as .NET's ticks are.
  return count < 1e12 ? undefined : count;
}
