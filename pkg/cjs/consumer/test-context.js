"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.testContext = testContext;
const errors_js_1 = require("../errors.js");
const options_js_1 = require("../options.js");
const keys_js_1 = require("../store/keys.js");
const results_js_1 = require("../store/results.js");
const transaction_js_1 = require("../transaction.js");
const once_js_1 = require("./once.js");
/** A `ctx` for calling a handler alone, with no consumer and no store. */
function testContext(options = {}) {
    (0, options_js_1.optionalObject)(options, "testContext's options", '{ attempt: 2 }');
    const { attempt = 1, version, delivery = {}, signal, steps, transaction, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'testContext');
    const finished = new Map(Object.entries(steps ?? {}));
    const used = new Set();
    const inDoubtBy = new Map();
    const job = (0, keys_js_1.jobKey)('test', []);
    let hasTransacted = false;
    let completion;
    function refuseIfClosed(call) {
        if (completion)
            throw new TypeError(`${call} is refused: ctx.completeIn has been called.`);
        if (!hasTransacted)
            return;
        throw new TypeError(`${call} is refused: ctx.transaction is the handler's last act.`);
    }
    return {
        attempt: (0, options_js_1.wholeNumber)(attempt, 'attempt', 1),
        version,
        delivery,
        signal: signal ?? new AbortController().signal,
        get steps() {
            return Object.fromEntries(finished);
        },
        get completion() {
            return completion;
        },
        async completeIn(handle, result) {
            (0, transaction_js_1.checkTransaction)(handle, "ctx.completeIn's transaction");
            completion = { result };
        },
        async once(name, fn, choices) {
            refuseIfClosed('ctx.once');
            const step = (0, once_js_1.checkStep)(name, fn, choices);
            if (used.has(name))
                throw inDoubtBy.get(name) ?? (0, once_js_1.repeated)(name);
            used.add(name);
            try {
                const value = finished.has(name) ? finished.get(name) : await fn((0, keys_js_1.stepKey)(job, name));
                finished.set(name, recorded(value));
                return finished.get(name);
            }
            catch (thrown) {
                const error = (0, once_js_1.hadNoEffect)(step, thrown) ? thrown : (0, once_js_1.inDoubt)(step, thrown);
                if ((0, errors_js_1.is)(error, errors_js_1.OutcomeUnknownError))
                    inDoubtBy.set(name, error);
                else
                    used.delete(name);
                throw error;
            }
        },
        async transaction(fn) {
            refuseIfClosed('ctx.transaction');
            if (!transaction)
                throw new TypeError('Give testContext a `transaction`, with a query method.');
            hasTransacted = true;
            return fn(transaction);
        },
    };
}
function recorded(value) {
    try {
        return (0, results_js_1.fromStored)((0, results_js_1.toStored)(value));
    }
    catch {
        return undefined;
    }
}
