// These hashes are stored, and step keys are sent to providers: they must never change.
import { createHash } from 'node:crypto';
import { anyJson } from '../boundary/built-in.js';
import { encodeForPublish } from '../index.js';
export function sha256(bytes) {
    return createHash('sha256').update(bytes).digest();
}
/** The same for equal JSON values, however they were spelled. */
export function canonicalHash(value) {
    return sha256(encodeForPublish(value, anyJson));
}
export function jobKey(consumer, keyValues) {
    return canonicalHash([consumer, ...keyValues]);
}
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export function stepKey(job, step) {
    return canonicalHash([job.toString('hex'), step]).toString('hex');
}
/** A number and its digits are one subject, since an operator types both alike. */
export function subjectHash(subject) {
    return sha256(String(subject));
}
