"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createStore = createStore;
// A store as its users see it.
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
const correction_js_1 = require("./correction.js");
const dead_letters_js_1 = require("./dead-letters.js");
const desk_js_1 = require("./desk.js");
const erasure_js_1 = require("./erasure.js");
const history_js_1 = require("./history.js");
const jobs_js_1 = require("./jobs.js");
const outbox_js_1 = require("./outbox.js");
const outcomes_js_1 = require("./outcomes.js");
const payloads_js_1 = require("./payloads.js");
const pruning_js_1 = require("./pruning.js");
const redrive_js_1 = require("./redrive.js");
const resolution_js_1 = require("./resolution.js");
const status_js_1 = require("./status.js");
/** Makes a store of your own database. It checks what callers pass, and holds the shared rules. */
function createStore(adapter, 
/** @internal It paces a redrive, and ends the default span of `outcomes`. */
clock = clock_js_1.systemClock) {
    const jobs = (0, jobs_js_1.jobRecords)(adapter, clock);
    const desk = () => new desk_js_1.Desk(adapter, clock);
    return {
        '~records': jobs,
        async migrate(options) {
            (0, options_js_1.optionalObject)(options, "migrate's options", '{ onProgress }');
            const { onProgress = () => { }, ...rest } = options ?? {};
            (0, options_js_1.refuseUnknown)(rest, 'migrate');
            (0, options_js_1.optionalFunction)(onProgress, 'onProgress');
            return adapter.migrate(onProgress);
        },
        payloads: (0, payloads_js_1.payloads)(adapter.payloads),
        deadLetters: {
            summary: (filter) => (0, dead_letters_js_1.summary)(desk(), filter),
            list: (options) => (0, dead_letters_js_1.list)(desk(), options),
            show: (id, options) => (0, dead_letters_js_1.show)(desk(), id, options),
            history: (id) => (0, dead_letters_js_1.letterHistory)(desk(), id),
            discard: (filter, options) => (0, dead_letters_js_1.discard)(desk(), filter, options),
            resolve: (id, resolution) => (0, resolution_js_1.resolve)(desk(), id, resolution),
            resolveAll: (filter, options) => (0, resolution_js_1.resolveAll)(desk(), filter, options),
            redrive: (filter, options) => (0, redrive_js_1.redrive)(desk(), filter, options),
            correct: (id, correction) => (0, correction_js_1.correct)(desk(), id, correction),
        },
        outbox: (options) => (0, outbox_js_1.createOutbox)({ records: adapter.outbox, jobs, clock }, options),
        history: async (job) => (0, history_js_1.history)(desk(), (0, history_js_1.selectedKey)(job)),
        subjectHistory: (subject, options) => (0, history_js_1.subjectHistory)(desk(), subject, options),
        status: async (options) => adapter.status((0, status_js_1.statusQuery)(options)),
        health: async (options) => (await adapter.status((0, status_js_1.healthQuery)(options))).map(status_js_1.healthOf),
        async outcomes(options) {
            const query = (0, outcomes_js_1.outcomesQuery)(options, clock.now());
            return (0, outcomes_js_1.countsByStep)(query, await adapter.outcomes(query));
        },
        erase: (subject, options) => (0, erasure_js_1.erase)(desk(), subject, options),
        prune: (retention) => (0, pruning_js_1.prune)(desk(), retention),
    };
}
