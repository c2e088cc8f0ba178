"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.listTests = listTests;
// What every store must do. A consumer drives it, on a clock that moves only when a test says so.
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
const actions_js_1 = require("./actions.js");
const causes_js_1 = require("./causes.js");
const corrections_js_1 = require("./corrections.js");
const dead_letters_js_1 = require("./dead-letters.js");
const failures_js_1 = require("./failures.js");
const leases_js_1 = require("./leases.js");
const outcomes_js_1 = require("./outcomes.js");
const payloads_js_1 = require("./payloads.js");
const redrive_js_1 = require("./redrive.js");
const removal_js_1 = require("./removal.js");
const setup_js_1 = require("./setup.js");
const status_js_1 = require("./status.js");
const steps_js_1 = require("./steps.js");
const PARTS = {
    outcomes: outcomes_js_1.outcomes,
    failures: failures_js_1.failures,
    leases: leases_js_1.leases,
    steps: steps_js_1.steps,
    'dead letters': dead_letters_js_1.deadLetters,
    causes: causes_js_1.causes,
    redrive: redrive_js_1.redrive,
    corrections: corrections_js_1.corrections,
    actions: actions_js_1.actions,
    payloads: payloads_js_1.payloads,
    removal: removal_js_1.removal,
    status: status_js_1.status,
};
function listTests(open, options = {}) {
    if (typeof open !== 'function') {
        throw new TypeError('conformanceTests needs a function that opens an empty store.');
    }
    (0, options_js_1.optionalObject)(options, "conformanceTests' options", '{ timeoutMs: 10_000 }');
    const { timeoutMs = 120_000, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'conformanceTests');
    (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1);
    const tests = [];
    for (const [part, define] of Object.entries(PARTS)) {
        define((name, body) => {
            tests.push({ name: `${part}: ${name}`, run: async () => run(body, await open(), timeoutMs) });
        });
    }
    return tests;
}
async function run(body, tested, timeoutMs) {
    const end = new AbortController();
    // A faulty store can leave a test waiting for a handler that is never called.
    const deadline = (0, clock_js_1.sleep)(timeoutMs, end).then(() => {
        throw new Error(`The test did not finish within ${timeoutMs} ms.`);
    });
    try {
        await Promise.race([deadline, (async () => body((0, setup_js_1.createSetup)(checked(tested), end.signal)))()]);
    }
    finally {
        end.abort();
        await tested?.close?.();
    }
}
function checked(tested) {
    if (!tested?.store?.['~records']) {
        throw new TypeError('open must give { store, age, dump }, with a store from createStore().');
    }
    for (const name of ['age', 'dump']) {
        if (typeof tested[name] !== 'function')
            throw new TypeError(`${name} must be a function.`);
    }
    return tested;
}
