"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createStore = createStore;
// A store as its users see it, and what an adapter supplies to make one.
const clock_js_1 = require("../clock.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letters_js_1 = require("./dead-letters.js");
const history_js_1 = require("./history.js");
const keys_js_1 = require("./keys.js");
const outbox_js_1 = require("./outbox.js");
const payloads_js_1 = require("./payloads.js");
const redrive_js_1 = require("./redrive.js");
const removal_js_1 = require("./removal.js");
const status_js_1 = require("./status.js");
/** `clock` times a redrive's sends. */
function createStore(adapter, clock = clock_js_1.systemClock) {
    const letters = adapter.deadLetters;
    return {
        '~records': adapter.jobs,
        migrate: () => adapter.migrate(),
        payloads: (0, payloads_js_1.payloads)(adapter.payloads),
        deadLetters: {
            summary: async (filter = {}) => letters.summary((0, dead_letter_filter_js_1.selectionOf)(filter)),
            list: dead_letters_js_1.list.bind(null, letters),
            show: dead_letters_js_1.show.bind(null, letters),
            discard: dead_letters_js_1.discard.bind(null, letters),
            resolve: dead_letters_js_1.resolve.bind(null, letters),
            redrive: redrive_js_1.redrive.bind(null, letters, clock),
        },
        outbox: (options) => (0, outbox_js_1.createOutbox)(adapter.outbox, clock, options),
        async history(job) {
            const found = await adapter.history((0, history_js_1.selectedKey)(job));
            return found && (0, history_js_1.withStepKeys)(found);
        },
        subjectHistory: async (subject) => (await adapter.subjectHistory((0, keys_js_1.checkedSubjectHash)(subject))).map(history_js_1.withStepKeys),
        status: async (options) => adapter.status((0, status_js_1.statusQuery)(options)),
        erase: async (subject) => adapter.erase((0, removal_js_1.eraseCommand)(subject)),
        prune: async (retention) => adapter.prune((0, removal_js_1.pruneCommand)(retention)),
    };
}
