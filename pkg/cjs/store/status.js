"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.StatusSheet = exports.MOST_OVERDUE_SHOWN = void 0;
exports.healthOf = healthOf;
exports.statusQuery = statusQuery;
exports.healthQuery = healthQuery;
const options_js_1 = require("../options.js");
const history_js_1 = require("./history.js");
function healthOf({ jobs, versions, ...rest }) {
    return { ...rest, running: jobs.running, waiting: jobs.waiting };
}
exports.MOST_OVERDUE_SHOWN = 10;
function statusQuery(options = {}, call = 'status') {
    const { consumer, overdueAfterMs = 300_000, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, call);
    (0, options_js_1.optionalType)(consumer, 'string', 'consumer');
    return {
        consumer,
        overdueAfterMs: (0, options_js_1.spanMs)(overdueAfterMs, 'overdueAfterMs', 0),
        isBrief: false,
    };
}
function healthQuery({ newestJobs, ...options } = {}) {
    if (newestJobs !== undefined)
        (0, options_js_1.wholeNumber)(newestJobs, 'newestJobs', 1);
    return { ...statusQuery(options, 'health'), isBrief: true, newestJobs };
}
/** Where a store adds up its consumers' statuses. */
class StatusSheet {
    #tallies = new Map();
    of(consumer) {
        const tally = this.#tallies.get(consumer) ?? {
            consumer,
            jobs: Object.fromEntries(history_js_1.JOB_STATES.map((state) => [state, 0])),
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
exports.StatusSheet = StatusSheet;
