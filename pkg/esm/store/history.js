import { checkName, optionalObject, refuseUnknown, warnOfUnknown, wholeNumber, } from '../options.js';
import { jobKey, stepKey } from './keys.js';
/** This list may gain members. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
export function withStepKeys(job) {
    const key = Buffer.from(job.jobKey, 'hex');
    return { ...job, steps: job.steps.map((step) => ({ ...step, key: stepKey(key, step.name) })) };
}
export function selectedKey(job) {
    // A record that has a `jobKey`, such as a dead letter, serves as it is.
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return Buffer.from(job.jobKey, 'hex');
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    const { consumer, key, ...rest } = job;
    warnOfUnknown(rest, 'history');
    checkName(consumer, 'consumer');
    if (Array.isArray(key))
        return jobKey(consumer, key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
export function limitOf(options = {}) {
    // It took no options in 0.1.0, so it may have been given to `map`, which passes an index.
    if (typeof options === 'number')
        return undefined;
    optionalObject(options, "subjectHistory's options", '{ limit: 50 }');
    const { limit, ...rest } = options;
    refuseUnknown(rest, 'subjectHistory');
    return limit === undefined ? undefined : wholeNumber(limit, 'limit', 1);
}
