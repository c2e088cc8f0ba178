"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JOB_STATES = void 0;
exports.withStepKeys = withStepKeys;
exports.selectedKey = selectedKey;
exports.limitOf = limitOf;
const options_js_1 = require("../options.js");
const keys_js_1 = require("./keys.js");
/** This list may gain members. */
exports.JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
function withStepKeys(job) {
    const key = Buffer.from(job.jobKey, 'hex');
    return { ...job, steps: job.steps.map((step) => ({ ...step, key: (0, keys_js_1.stepKey)(key, step.name) })) };
}
function selectedKey(job) {
    // A record that has a `jobKey`, such as a dead letter, serves as it is.
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return Buffer.from(job.jobKey, 'hex');
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    const { consumer, key, ...rest } = job;
    (0, options_js_1.warnOfUnknown)(rest, 'history');
    (0, options_js_1.checkName)(consumer, 'consumer');
    if (Array.isArray(key))
        return (0, keys_js_1.jobKey)(consumer, key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
function limitOf(options = {}) {
    // It took no options in 0.1.0, so it may have been given to `map`, which passes an index.
    if (typeof options === 'number')
        return undefined;
    (0, options_js_1.optionalObject)(options, "subjectHistory's options", '{ limit: 50 }');
    const { limit, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'subjectHistory');
    return limit === undefined ? undefined : (0, options_js_1.wholeNumber)(limit, 'limit', 1);
}
