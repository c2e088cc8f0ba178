// How many deliveries had each outcome, step by step through a span of time.
import { checkName, optionalObject, refuseUnknown, spanMs } from '../options.js';
import type { Outcome } from '../transport/delivery.js';

export interface OutcomesOptions {
  /** Default: all together. */
  readonly consumer?: string | undefined;
  /** Default: an hour before `until`. It is moved back to a multiple of `stepMs`. */
  readonly since?: Date | undefined;
  /** Default: now. The last step is the one that it falls in. */
  readonly until?: Date | undefined;
  /** Whole minutes, and long enough for at most 1,500 steps. Default: what gives about 60. */
  readonly stepMs?: number | undefined;
}

/** The deliveries that ended in the step that begins `at`. */
export interface OutcomeCounts {
  readonly at: Date;
  readonly completed: number;
  readonly duplicate: number;
  readonly retry: number;
  readonly deferred: number;
  readonly deadLettered: number;
}

/** `since` is in epoch milliseconds. It and `stepMs` are whole minutes, so counts by minute serve. */
export interface OutcomesQuery {
  readonly consumer: string | undefined;
  readonly since: number;
  readonly stepMs: number;
  readonly steps: number;
}

/** A number of audit records. Several with one event and step are added up. The first step is 0. */
export interface OutcomeTally {
  readonly event: Outcome['status'];
  readonly step: number;
  readonly count: number;
}

export const OUTCOME_EVENTS = [
  'completed',
  'duplicate',
  'retry',
  'deferred',
  'dead-lettered',
] as const satisfies Outcome['status'][];

const MINUTE_MS = 60_000;
const MOST_STEPS = 1500;

export function outcomesQuery(options: OutcomesOptions = {}, now: number): OutcomesQuery {
  optionalObject(options, "outcomes' options", '{ stepMs: 60_000 }');
  const { consumer, since, until, stepMs: wanted, ...rest } = options;
  refuseUnknown(rest, 'outcomes');
  if (consumer !== undefined) checkName(consumer, 'consumer');
  const end = until === undefined ? now : until?.getTime?.();
  const start = since === undefined ? end - 60 * MINUTE_MS : since?.getTime?.();
  if (!(start >= 0 && start <= end)) {
    throw new TypeError('since and until must be valid Dates from 1970 on, in that order.');
  }
  const stepMs = wanted ?? Math.max(1, Math.round((end - start) / 60 / MINUTE_MS)) * MINUTE_MS;
  if (spanMs(stepMs, 'stepMs', MINUTE_MS) % MINUTE_MS !== 0) {
    throw new TypeError('stepMs must be a whole number of minutes.');
  }
  const first = Math.floor(start / stepMs);
  const steps = Math.floor(end / stepMs) - first + 1;
  if (steps > MOST_STEPS) throw new TypeError(`stepMs must give at most ${MOST_STEPS} steps.`);
  return { consumer, since: first * stepMs, stepMs, steps };
}

export function countsByStep(
  { since, stepMs, steps }: OutcomesQuery,
  tallies: readonly OutcomeTally[],
): OutcomeCounts[] {
  const none = { completed: 0, duplicate: 0, retry: 0, deferred: 0, deadLettered: 0 };
  const counts = Array.from({ length: steps }, (_, step) => ({
    at: new Date(since + step * stepMs),
    ...none,
  }));
  for (const { event, step, count } of tallies) {
    counts[step][event === 'dead-lettered' ? 'deadLettered' : event] += count;
  }
  return counts;
}
