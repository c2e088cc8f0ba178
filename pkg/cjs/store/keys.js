"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.sha256 = sha256;
exports.jobKey = jobKey;
exports.stepKey = stepKey;
exports.subjectHash = subjectHash;
exports.checkedSubjectHash = checkedSubjectHash;
exports.tombstoneOf = tombstoneOf;
exports.letterHash = letterHash;
// These hashes are stored, and step keys are sent to providers: they must never change.
const node_crypto_1 = __importDefault(require("node:crypto"));
const built_in_js_1 = require("../boundary/contract/built-in.js");
const index_js_1 = require("../index.js");
/** In hexadecimal, as every key and hash of a store is. */
function sha256(bytes) {
    // Node has `hash` from 20.12. It takes a third of the time.
    return node_crypto_1.default.hash
        ? node_crypto_1.default.hash('sha256', bytes)
        : node_crypto_1.default.createHash('sha256').update(bytes).digest('hex');
}
/** The same for equal JSON values, however they were spelled. */
function canonicalHash(value) {
    return sha256((0, index_js_1.encodeForPublish)(value, built_in_js_1.anyJson));
}
function jobKey(consumer, keyValues) {
    return canonicalHash([consumer, ...keyValues]);
}
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
function stepKey(job, step) {
    return canonicalHash([job, step]);
}
/** A number and its digits are one subject, since an operator types both alike. */
function subjectHash(subject) {
    return sha256(String(subject));
}
/** For a subject that a caller names, where a message's may be anything. */
function checkedSubjectHash(subject) {
    if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
        return subjectHash(subject);
    }
    throw new TypeError('subject must be a non-empty string or a number.');
}
/** What stays of an erased subject. It cannot be matched with the hash in any other record. */
function tombstoneOf(hashOfSubject) {
    return sha256(`erased ${hashOfSubject}`);
}
/**
 * With its consumer and its reason, this tells one dead letter from another. Equal bodies are
 * different messages if their types differ, or their keys that did not come from the body.
 */
function letterHash(bodyHash, type, carriedKey) {
    if (type === undefined && carriedKey === undefined)
        return bodyHash;
    return sha256(JSON.stringify([bodyHash, type, carriedKey]));
}
