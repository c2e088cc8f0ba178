"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createStore = createStore;
// A store as its users see it, and what an adapter supplies to make one.
const clock_js_1 = require("../clock.js");
const correction_js_1 = require("./correction.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letters_js_1 = require("./dead-letters.js");
const history_js_1 = require("./history.js");
const keys_js_1 = require("./keys.js");
const outbox_js_1 = require("./outbox.js");
const outcomes_js_1 = require("./outcomes.js");
const payloads_js_1 = require("./payloads.js");
const redrive_js_1 = require("./redrive.js");
const removal_js_1 = require("./removal.js");
const resolution_js_1 = require("./resolution.js");
const status_js_1 = require("./status.js");
/** Makes a store of your own database. It checks what callers pass, and holds the shared rules. */
function createStore(adapter, 
/** @internal It paces a redrive, and ends the default span of `outcomes`. */
clock = clock_js_1.systemClock) {
    const letters = adapter.deadLetters;
    return {
        '~records': adapter.jobs,
        migrate: () => adapter.migrate(),
        payloads: (0, payloads_js_1.payloads)(adapter.payloads),
        deadLetters: {
            summary: dead_letters_js_1.summary.bind(null, letters),
            list: dead_letters_js_1.list.bind(null, letters),
            show: dead_letters_js_1.show.bind(null, letters),
            history: async (id) => letters.events((0, dead_letter_filter_js_1.checkId)(id)),
            discard: dead_letters_js_1.discard.bind(null, letters),
            resolve: resolution_js_1.resolve.bind(null, letters),
            resolveAll: resolution_js_1.resolveAll.bind(null, letters),
            redrive: redrive_js_1.redrive.bind(null, letters, clock),
            correct: correction_js_1.correct.bind(null, adapter, clock),
        },
        outbox: (options) => (0, outbox_js_1.createOutbox)(adapter.outbox, clock, options),
        async history(job) {
            const found = await adapter.history((0, history_js_1.selectedKey)(job));
            return found && (0, history_js_1.withStepKeys)(found);
        },
        subjectHistory: async (subject, options) => (await adapter.subjectHistory((0, keys_js_1.checkedSubjectHash)(subject), (0, history_js_1.limitOf)(options))).map(history_js_1.withStepKeys),
        status: async (options) => adapter.status((0, status_js_1.statusQuery)(options)),
        health: async (options) => (await adapter.status((0, status_js_1.healthQuery)(options))).map(status_js_1.healthOf),
        async outcomes(options) {
            const query = (0, outcomes_js_1.outcomesQuery)(options, clock.now());
            return (0, outcomes_js_1.countsByStep)(query, await adapter.outcomes(query));
        },
        erase: async (subject, options) => adapter.erase((0, removal_js_1.eraseCommand)(subject, options)),
        prune: async (retention) => adapter.prune((0, removal_js_1.pruneCommand)(retention)),
    };
}
