"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkOnceCall = checkOnceCall;
exports.runStep = runStep;
const node_crypto_1 = require("node:crypto");
const errors_js_1 = require("./errors.js");
const keys_js_1 = require("./keys.js");
const options_js_1 = require("./options.js");
const results_js_1 = require("./results.js");
/** Returns for how long an uncertain call may be repeated. */
function checkOnceCall(step, fn, options) {
    (0, options_js_1.checkName)(step, "ctx.once's step");
    if (typeof fn !== 'function')
        throw new TypeError('ctx.once needs a function to call.');
    const choice = options?.ifUncertain;
    if (choice === 'review')
        return 0;
    if (choice?.retryWithinMs !== undefined) {
        return (0, options_js_1.spanMs)(choice.retryWithinMs, 'retryWithinMs', 1);
    }
    throw new TypeError("ctx.once needs ifUncertain: 'review' or { retryWithinMs }.");
}
/** Commits the decision, calls the function, and commits what is then known of its effect. */
async function runStep({ settings: { records }, lease, writes, toStored }, { step, fn, retryWithinMs }, signal, interrupt) {
    const call = { step, id: (0, node_crypto_1.randomUUID)() };
    const cancel = () => records.cancelStep(lease.key, call);
    const stop = (error) => {
        interrupt(error);
        throw error;
    };
    // The decision may have been committed although its reply was lost.
    const withdraw = (error) => {
        writes.sendInBackground(cancel);
        return stop(error);
    };
    const begin = () => records.beginStep(lease, call, retryWithinMs);
    const decision = await writes.send(begin).catch(withdraw);
    if (decision.found === 'done')
        return (0, results_js_1.fromStored)(decision.result);
    if (decision.found === 'uncertain')
        throw new errors_js_1.OutcomeUnknownError(step);
    if (decision.found === 'lease-lost')
        withdraw(new errors_js_1.LeaseLostError());
    if (signal.aborted)
        withdraw(signal.reason);
    let value;
    try {
        value = await fn((0, keys_js_1.stepKey)(lease.key, step));
    }
    catch (error) {
        if (hadNoEffect(error))
            await writes.send(cancel).catch(stop);
        else if (retryWithinMs === 0)
            throw new errors_js_1.OutcomeUnknownError(step, { cause: error });
        throw error;
    }
    const result = toStored(value);
    await writes.send(() => records.finishStep(lease.key, call, result)).catch(stop);
    return value;
}
function hadNoEffect(error) {
    if ((0, errors_js_1.is)(error, errors_js_1.RetryableError))
        return error.notPerformed;
    // A nested step's doubt is this step's too.
    if ((0, errors_js_1.is)(error, errors_js_1.OutcomeUnknownError))
        return false;
    return (0, errors_js_1.is)(error, errors_js_1.RateLimitedError) || (0, errors_js_1.is)(error, errors_js_1.TerminalError);
}
