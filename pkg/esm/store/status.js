import { refuseUnknown, spanMs, warnOfType } from '../options.js';
import { JOB_STATES } from './history.js';
export const MOST_OVERDUE_SHOWN = 10;
export function statusQuery(options = {}) {
    const { consumer, overdueAfterMs = 300_000, ...rest } = options;
    refuseUnknown(rest, 'status');
    warnOfType(consumer, 'string', 'consumer');
    return { consumer, overdueAfterMs: spanMs(overdueAfterMs, 'overdueAfterMs', 0) };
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
