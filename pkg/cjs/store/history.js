"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JOB_STATES = void 0;
exports.withStepKeys = withStepKeys;
exports.selectedKey = selectedKey;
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
