"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkStep = checkStep;
exports.runStep = runStep;
exports.hadNoEffect = hadNoEffect;
exports.inDoubt = inDoubt;
exports.repeated = repeated;
const errors_js_1 = require("../errors.js");
const options_js_1 = require("../options.js");
const keys_js_1 = require("../store/keys.js");
const results_js_1 = require("../store/results.js");
const failure_js_1 = require("./failure.js");
const TRIES_TO_RENEW = 5;
function checkStep(name, fn, options) {
    (0, options_js_1.checkName)(name, "ctx.once's step");
    if (typeof fn !== 'function')
        throw new TypeError('ctx.once needs a function to call.');
    const { ifUncertain, notPerformed, ...rest } = options ?? {};
    (0, options_js_1.optionalFunction)(notPerformed, 'notPerformed');
    const { retryWithinMs, ...restOfChoice } = ifUncertain === 'review' ? {} : Object(ifUncertain);
    if (ifUncertain !== 'review' && retryWithinMs === undefined) {
        throw new TypeError("ctx.once needs ifUncertain: 'review' or { retryWithinMs }.");
    }
    (0, options_js_1.refuseUnknown)({ ...rest, ...restOfChoice }, 'ctx.once');
    const ms = ifUncertain === 'review' ? 0 : (0, options_js_1.spanMs)(retryWithinMs, 'retryWithinMs', 1);
    return { name, fn, notPerformed, retryWithinMs: ms };
}
/** Commits the decision, calls the function, and commits what is then known of its effect. */
async function runStep({ settings: { records, clock }, held, writes, toStored }, step, attempt) {
    const { lease } = held;
    const { fn } = step;
    const call = { step: step.name, id: clock.uuid() };
    const cancel = () => records.cancelStep(lease, call);
    const stop = (error) => {
        attempt.interrupt(error);
        throw error;
    };
    // The decision may have been committed although its reply was lost.
    const withdraw = (error) => {
        writes.sendInBackground(cancel);
        return stop(error);
    };
    const begin = () => records.beginStep(lease, call, step.retryWithinMs);
    const decision = await writes.send(begin).catch(withdraw);
    if (decision.found === 'done')
        return (0, results_js_1.fromStored)(decision.result);
    if (decision.found === 'uncertain')
        throw new errors_js_1.OutcomeUnknownError(step.name);
    if (decision.found === 'lease-lost')
        withdraw(new errors_js_1.LeaseLostError());
    const key = (0, keys_js_1.stepKey)(lease.key, step.name);
    // After a stall, an operator may already have resolved this step as not sent, and sent it again.
    for (let tries = 0; !held.isCertain && !attempt.interruption; tries++) {
        if (tries === TRIES_TO_RENEW)
            withdraw(new errors_js_1.StoreError('A renewal takes longer than leaseMs.'));
        if (!(await writes.send(() => held.renew()).catch(withdraw)))
            withdraw(new errors_js_1.LeaseLostError());
    }
    if (attempt.interruption)
        withdraw(attempt.interruption);
    let value;
    try {
        value = await fn(key);
    }
    catch (error) {
        if (!hadNoEffect(step, error))
            throw inDoubt(step, error);
        await writes.send(cancel).catch(stop);
        throw error;
    }
    const result = toStored(value);
    await writes.send(() => records.finishStep(lease, call, result)).catch(stop);
    return (0, results_js_1.fromStored)(result);
}
function hadNoEffect({ notPerformed }, error) {
    // A nested step's doubt is this step's too.
    if ((0, errors_js_1.is)(error, errors_js_1.OutcomeUnknownError))
        return false;
    if ((0, errors_js_1.is)(error, errors_js_1.RetryableError) && error.notPerformed)
        return true;
    return (0, errors_js_1.is)(error, errors_js_1.RateLimitedError) || (0, errors_js_1.is)(error, errors_js_1.TerminalError) || (0, failure_js_1.holds)(notPerformed, error);
}
/** What `ctx.once` throws when its function has thrown, and may have had its effect. */
function inDoubt({ name, retryWithinMs }, error) {
    return retryWithinMs === 0 ? new errors_js_1.OutcomeUnknownError(name, { cause: error }) : error;
}
/** The second call would get the first one's result, and its own effect would silently not happen. */
function repeated(name) {
    const advice = "Give each effect its own name, such as 'send:' and the recipient's id.";
    return new errors_js_1.TerminalError('STEP_REPEATED', {
        message: `The step '${name}' was used twice. ${advice}`,
    });
}
