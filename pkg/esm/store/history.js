import { checkName, warnOfUnknown } from '../options.js';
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
