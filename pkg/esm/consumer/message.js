import { isAnyArrayBuffer, isUint8Array } from 'node:util/types';
import { issueDetails } from '../boundary/errors.js';
import { InvalidMessageError, tryDecodeForConsume, } from '../index.js';
import { identifiersOf } from '../telemetry/audit.js';
import { canonicalHash, jobKey, subjectHash } from './keys.js';
import { MAX_KEPT_BYTES } from './records.js';
/**
 * A copy of the body, since the caller may reuse its buffer while the job runs. Undefined for what
 * is no body at all, such as an object that is already parsed.
 */
export function bytesOf(body) {
    if (body === null || body === undefined)
        return Buffer.alloc(0);
    if (typeof body === 'string')
        return encodeText(body);
    if (isAnyArrayBuffer(body))
        return Buffer.from(new Uint8Array(body));
    return isUint8Array(body) ? Buffer.from(body) : undefined;
}
/** Keeps a lone surrogate as its three invalid bytes. Buffer.from would repair it to U+FFFD. */
function encodeText(text) {
    const bytes = Buffer.from(text);
    let [index, offset] = [0, 0];
    for (const match of text.matchAll(/\p{Cs}/gu)) {
        offset += Buffer.byteLength(text.slice(index, match.index));
        index = match.index;
        const unit = text.charCodeAt(index);
        bytes.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], offset);
    }
    return bytes;
}
export function readMessage(body, consumer, contract) {
    try {
        const decoded = tryDecodeForConsume(body, contract);
        if (!decoded.ok)
            throw decoded.error;
        const { value: job, version } = decoded;
        const key = keyOf(job, consumer, contract);
        if (!key)
            throw new TypeError('The message lacks a field of its idempotency key.');
        const identifiers = identifiersOf(contract, job);
        const subjectHash = ownerOf(job, contract);
        return { body, key, version, identifiers, subjectHash, job, contentHash: canonicalHash(job) };
    }
    catch (error) {
        const fields = salvage(body);
        return {
            body,
            key: keyOf(fields, consumer, contract),
            version: statedVersion(fields, contract),
            identifiers: identifiersOf(contract, fields),
            subjectHash: ownerOf(fields, contract),
            refusal: describeRefusal(error),
        };
    }
}
/**
 * Erasure and a job's history need to know whose a refused message is. This reading is lenient,
 * since a rounded number or a bad byte elsewhere does not change that. No handler sees it.
 */
function salvage(body) {
    if (body.length > MAX_KEPT_BYTES)
        return undefined;
    try {
        const value = JSON.parse(new TextDecoder().decode(body));
        return typeof value === 'object' && value !== null ? value : undefined;
    }
    catch {
        return undefined;
    }
}
function statedVersion(fields, contract) {
    if (!fields || Object.keys(contract.versions).length === 0)
        return undefined;
    const stated = own(fields, contract.versionField);
    const version = stated === undefined ? contract.defaultVersion : stated;
    return Number.isSafeInteger(version) ? version : undefined;
}
function keyOf(fields, consumer, contract) {
    try {
        return jobKey(consumer, contract.idempotencyKey?.map((name) => own(fields, name)) ?? []);
    }
    catch {
        // A field is missing, or is the very one that was refused.
        return undefined;
    }
}
function ownerOf(fields, { subject }) {
    const owner = subject === undefined ? undefined : own(fields, subject);
    return typeof owner === 'string' || typeof owner === 'number' ? subjectHash(owner) : undefined;
}
function own(fields, name) {
    return fields && Object.hasOwn(fields, name) ? fields[name] : undefined;
}
function describeRefusal(error) {
    // Bytes that break the decoder would do so on every redelivery.
    if (!(error instanceof InvalidMessageError))
        return { reason: 'DECODE_FAILED', error };
    const issues = issueDetails(error).map(({ maskedPath, offset }, i) => ({
        path: maskedPath,
        keyword: error.issues[i].keyword,
        offset,
    }));
    return { reason: error.code, error, issues, hint: error.hint };
}
