import { optionalType, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import { JOB_STATES } from './history.js';
export function healthOf({ jobs, versions, ...rest }) {
    return { ...rest, running: jobs.running, waiting: jobs.waiting };
}
export const MOST_OVERDUE_SHOWN = 10;
export function statusQuery(options = {}, call = 'status') {
    const { consumer, overdueAfterMs = 300_000, ...rest } = options;
    refuseUnknown(rest, call);
    optionalType(consumer, 'string', 'consumer');
    return {
        consumer,
        overdueAfterMs: spanMs(overdueAfterMs, 'overdueAfterMs', 0),
        isBrief: false,
    };
}
export function healthQuery({ newestJobs, ...options } = {}) {
    if (newestJobs !== undefined)
        wholeNumber(newestJobs, 'newestJobs', 1);
    return { ...statusQuery(options, 'health'), isBrief: true, newestJobs };
}
/** Where a store adds up its consumers' statuses. */
export class StatusSheet {
    #tallies = new Map();
    of(consumer) {
        const tally = this.#tallies.get(consumer) ?? {
            consumer,
            jobs: Object.fromEntries(JOB_STATES.map((state) => [state, 0])),
            openDeadLetters: 0,
            overdue: 0,
            oldestOverdue: [],
            versions: [],
        };
        this.#tallies.set(consumer, tally);
        return tally;
    }
    byName() {
        return [...this.#tallies.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
    }
}
