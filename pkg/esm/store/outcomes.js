// How many deliveries had each outcome, step by step through a span of time.
import { checkName, optionalObject, refuseUnknown, spanMs } from '../options.js';
export const OUTCOME_EVENTS = [
    'completed',
    'duplicate',
    'retry',
    'deferred',
    'dead-lettered',
];
const MINUTE_MS = 60_000;
const MOST_STEPS = 1500;
export function outcomesQuery(options = {}, now) {
    optionalObject(options, "outcomes' options", '{ stepMs: 60_000 }');
    const { consumer, since, until, stepMs: wanted, ...rest } = options;
    refuseUnknown(rest, 'outcomes');
    if (consumer !== undefined)
        checkName(consumer, 'consumer');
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
    if (steps > MOST_STEPS)
        throw new TypeError(`stepMs must give at most ${MOST_STEPS} steps.`);
    return { consumer, since: first * stepMs, stepMs, steps };
}
export function countsByStep({ since, stepMs, steps }, tallies) {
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
