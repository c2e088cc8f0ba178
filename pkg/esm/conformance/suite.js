// What every store must do. A consumer drives it, on a clock that moves only when a test says so.
import { sleep } from '../clock.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { actions } from './actions.js';
import { causes } from './causes.js';
import { corrections } from './corrections.js';
import { deadLetters } from './dead-letters.js';
import { failures } from './failures.js';
import { leases } from './leases.js';
import { outcomes } from './outcomes.js';
import { payloads } from './payloads.js';
import { redrive } from './redrive.js';
import { removal } from './removal.js';
import { createSetup } from './setup.js';
import { status } from './status.js';
import { steps } from './steps.js';
const PARTS = {
    outcomes,
    failures,
    leases,
    steps,
    'dead letters': deadLetters,
    causes,
    redrive,
    corrections,
    actions,
    payloads,
    removal,
    status,
};
export function listTests(open, options = {}) {
    if (typeof open !== 'function') {
        throw new TypeError('conformanceTests needs a function that opens an empty store.');
    }
    optionalObject(options, "conformanceTests' options", '{ timeoutMs: 10_000 }');
    const { timeoutMs = 120_000, ...rest } = options;
    refuseUnknown(rest, 'conformanceTests');
    wholeNumber(timeoutMs, 'timeoutMs', 1);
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
    const deadline = sleep(timeoutMs, end).then(() => {
        throw new Error(`The test did not finish within ${timeoutMs} ms.`);
    });
    try {
        await Promise.race([deadline, (async () => body(createSetup(checked(tested), end.signal)))()]);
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
