// Counts how many deliveries had each outcome, in each interval ("step") of a span of time.
import { checkName, optionalObject, refuseUnknown, spanMs } from '../options.js';
import type { Outcome } from '../transport/delivery.js';

/** The options of `store.outcomes`. */
export interface OutcomesOptions {
  /** Counts only this consumer's deliveries. Default: those of all consumers together. */
  readonly consumer?: string | undefined;
  /** The span's start, rounded down to a multiple of `stepMs`. Default: an hour before `until`. */
  readonly since?: Date | undefined;
  /** The span's end. The last step is the one that contains this time. Default: now. */
  readonly until?: Date | undefined;
  /**
   * The length of each step. It must be a whole number of minutes, and give at most 1,500 steps.
   * Default: the length that gives about 60 steps.
   */
  readonly stepMs?: number | undefined;
}

/** How many deliveries had each outcome during the interval that begins at `at`. */
export interface OutcomeCounts {
  readonly at: Date;
  readonly completed: number;
  readonly duplicate: number;
  readonly retry: number;
  readonly deferred: number;
  readonly deadLettered: number;
}

/**
 * Asks an adapter to count outcomes in `steps` intervals of `stepMs` each, starting at `since` in
 * epoch milliseconds. Both are whole minutes, so an adapter may answer from counts per minute.
 */
export interface OutcomesQuery {
  readonly consumer: string | undefined;
  readonly since: number;
  readonly stepMs: number;
  readonly steps: number;
}

/**
 * How many audit events of one kind fell in one interval. The first interval is step 0. An adapter
 * may return several tallies for the same event and step, and they are added up.
 */
export interface OutcomeTally {
  readonly event: Outcome['status'];
  readonly step: number;
  readonly count: number;
}

/** The audit events that end a delivery, which an adapter's `outcomes` counts. */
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
