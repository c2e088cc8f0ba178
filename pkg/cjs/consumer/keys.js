"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sha256 = sha256;
exports.canonicalHash = canonicalHash;
exports.jobKey = jobKey;
exports.stepKey = stepKey;
exports.subjectHash = subjectHash;
// These hashes are stored, and step keys are sent to providers: they must never change.
const node_crypto_1 = require("node:crypto");
const built_in_js_1 = require("../boundary/built-in.js");
const index_js_1 = require("../index.js");
function sha256(bytes) {
    return (0, node_crypto_1.createHash)('sha256').update(bytes).digest();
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
    return canonicalHash([job.toString('hex'), step]).toString('hex');
}
/** A number and its digits are one subject, since an operator types both alike. */
function subjectHash(subject) {
    return sha256(String(subject));
}
