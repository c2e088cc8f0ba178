"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.openEnvelope = openEnvelope;
exports.readMessage = readMessage;
exports.readUnrouted = readUnrouted;
exports.refusalOf = refusalOf;
// Reads a delivery: whether its message is valid, which job it is, and whose.
const envelope_js_1 = require("../boundary/envelope.js");
const errors_js_1 = require("../boundary/errors.js");
const identity_js_1 = require("../boundary/identity.js");
const index_js_1 = require("../index.js");
const audit_js_1 = require("../store/audit.js");
const commands_js_1 = require("../store/commands.js");
const job_key_js_1 = require("../store/job-key.js");
const keys_js_1 = require("../store/keys.js");
/** What the envelope says of the message's type and id stands in for what the broker says. */
function openEnvelope(received, envelope) {
    if (envelope === undefined)
        return received;
    const { delivery } = received;
    try {
        const { body, type = delivery.type, id = delivery.messageId, } = (0, envelope_js_1.unwrapEnvelope)(received.inner, envelope);
        return { ...received, inner: body, delivery: { ...delivery, type, messageId: id } };
    }
    catch (error) {
        return { ...received, refusal: refusalOf(error) };
    }
}
function readMessage(received, settings) {
    const { contract } = settings;
    const { inner: body, delivery } = received;
    let { refusal } = received;
    let identity;
    try {
        const decoded = refusal ? undefined : (0, identity_js_1.decodeJob)(body, contract);
        identity = decoded?.identity;
        if (decoded?.ok === false)
            throw decoded.error;
        if (decoded)
            return validMessage(received, settings, decoded);
    }
    catch (error) {
        if (error instanceof errors_js_1.AsynchronousSchemaError)
            throw error;
        refusal = refusalOf(error);
    }
    identity ??= (0, identity_js_1.identifyUnchecked)(body, contract);
    let key;
    try {
        key = (0, job_key_js_1.keyOf)(delivery, settings, { body, contract, identity });
    }
    catch {
        // A part of the key is missing, or is the very thing that was refused.
    }
    return { ...describe(received, settings, identity, key), refusal: refusal };
}
function validMessage(received, settings, decoded) {
    const { inner: body, delivery } = received;
    const { identity, content, comparable, spelledComparable } = decoded;
    const key = (0, job_key_js_1.keyOf)(delivery, settings, { body, contract: settings.contract, identity });
    const contentHash = (0, keys_js_1.sha256)(content);
    const read = describe(received, settings, identity, key);
    const spelledKey = (0, job_key_js_1.spelledKeyOf)(delivery, settings, identity);
    return Object.assign(read, {
        job: decoded.value,
        contentHash,
        comparableHash: comparable === content ? contentHash : (0, keys_js_1.sha256)(comparable),
        asSpelled: spelledKey ? describe(received, settings, identity, spelledKey) : undefined,
        spelledComparableHash: spelledComparable === comparable ? undefined : (0, keys_js_1.sha256)(spelledComparable),
    });
}
/** For a message that belongs to none of `contracts` in particular, and so to no job. */
function readUnrouted(received, settings, contracts) {
    const subjects = contracts.flatMap((contract) => (0, identity_js_1.identifyUnchecked)(received.inner, contract).subjects);
    const read = describe(received, settings, { ...identity_js_1.NO_IDENTITY, subjects }, undefined);
    return { ...read, refusal: received.refusal };
}
function refusalOf(error) {
    if (error instanceof job_key_js_1.KeyError)
        return { reason: 'INVALID_KEY', error };
    // Bytes that break the decoder would do so on every redelivery.
    if (!(error instanceof index_js_1.InvalidMessageError))
        return { reason: 'DECODE_FAILED', error };
    const issues = (0, errors_js_1.issueDetails)(error).map(({ maskedPath, offset }, i) => ({
        path: maskedPath,
        keyword: error.issues[i].keyword,
        offset,
    }));
    return { reason: error.code, error, issues, hint: error.hint };
}
function describe({ body, brokerType, delivery, router, mayBeKeyedById }, { name, key: keyOption }, { version, subjects, identifiers }, key) {
    const occurrence = (0, job_key_js_1.occurrenceOf)(delivery);
    const isFromBody = !keyOption && !occurrence && delivery.jobKey === undefined;
    const keyedCarry = key && !isFromBody ? (0, job_key_js_1.keyToCarry)(key, name) : undefined;
    const keylessCarry = occurrence ?? (key ? undefined : delivery.jobKey);
    const carried = keyedCarry ?? keylessCarry;
    const bodyHash = (0, keys_js_1.sha256)(body);
    const hashes = [(0, keys_js_1.letterHash)(bodyHash, brokerType, carried)];
    if (keyedCarry)
        hashes.push((0, keys_js_1.letterHash)(bodyHash, brokerType, keylessCarry));
    if (mayBeKeyedById && delivery.messageId !== undefined) {
        const byId = (0, keys_js_1.letterHash)(bodyHash, brokerType, `${keylessCarry} ${delivery.messageId}`);
        if (router === undefined)
            hashes.unshift(byId);
        else
            hashes.push(byId);
    }
    // A letter of the first release has the body's hash alone.
    if (hashes[0] !== bodyHash)
        hashes.push(bodyHash);
    const publishedAt = Number(delivery.publishedAt ?? delivery.enqueuedAt) || undefined;
    return {
        facts: {
            consumer: name,
            key,
            subjectHashes: (subjects.length > 1 ? [...new Set(subjects.map(String))] : subjects).map(keys_js_1.subjectHash),
            identifiers,
            version,
            bytes: body.length,
            messageId: delivery.messageId?.toString(),
            publishedAt,
        },
        delivery,
        letter: {
            body: body.length > commands_js_1.MAX_KEPT_BYTES ? body.subarray(0, commands_js_1.MAX_KEPT_BYTES) : body,
            jobType: (0, audit_js_1.asLabel)(delivery.type?.toString()),
            resend: {
                type: brokerType,
                jobKey: carried,
                redriveOptions: delivery.redriveOptions,
                publishedAt,
            },
        },
        letters: { consumers: router === undefined ? [name] : [name, router], hashes },
    };
}
