// These hashes are stored, and step keys are sent to providers: they must never change.
import crypto from 'node:crypto';
import { anyJson } from '../boundary/contract/built-in.js';
import { encodeForPublish } from '../index.js';
/** In hexadecimal, as every key and hash of a store is. */
export function sha256(bytes) {
    // Node has `hash` from 20.12. It takes a third of the time.
    return crypto.hash
        ? crypto.hash('sha256', bytes)
        : crypto.createHash('sha256').update(bytes).digest('hex');
}
/** The same for equal JSON values, however they were spelled. */
function canonicalHash(value) {
    return sha256(encodeForPublish(value, anyJson));
}
export function jobKey(consumer, keyValues) {
    return canonicalHash([consumer, ...keyValues]);
}
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export function stepKey(job, step) {
    return canonicalHash([job, step]);
}
/** A number and its digits are one subject, since an operator types both alike. */
export function subjectHash(subject) {
    return sha256(String(subject));
}
/** For a subject that a caller names, where a message's may be anything. */
export function checkedSubjectHash(subject) {
    if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
        return subjectHash(subject);
    }
    throw new TypeError('subject must be a non-empty string or a number.');
}
/** What stays of an erased subject. It cannot be matched with the hash in any other record. */
export function tombstoneOf(hashOfSubject) {
    return sha256(`erased ${hashOfSubject}`);
}
/**
 * With its consumer and its reason, this tells one dead letter from another. Equal bodies are
 * different messages if their types differ, or their keys that did not come from the body.
 */
export function letterHash(bodyHash, type, carriedKey) {
    if (type === undefined && carriedKey === undefined)
        return bodyHash;
    return sha256(JSON.stringify([bodyHash, type, carriedKey]));
}
