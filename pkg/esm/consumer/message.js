// Reads a delivery: whether its message is valid, which job it is, and whose.
import { unwrapEnvelope } from '../boundary/envelope.js';
import { AsynchronousSchemaError, issueDetails } from '../boundary/errors.js';
import { decodeJob, identifyUnchecked, NO_IDENTITY, } from '../boundary/identity.js';
import { InvalidMessageError } from '../index.js';
import { asLabel } from '../store/audit.js';
import { MAX_KEPT_BYTES, } from '../store/commands.js';
import { KeyError, keyOf, keyToCarry, occurrenceOf, spelledKeyOf } from '../store/job-key.js';
import { letterHash, sha256, subjectHash } from '../store/keys.js';
/** What the envelope says of the message's type and id stands in for what the broker says. */
export function openEnvelope(received, envelope) {
    if (envelope === undefined)
        return received;
    const { delivery } = received;
    try {
        const { body, type = delivery.type, id = delivery.messageId, } = unwrapEnvelope(received.inner, envelope);
        return { ...received, inner: body, delivery: { ...delivery, type, messageId: id } };
    }
    catch (error) {
        return { ...received, refusal: refusalOf(error) };
    }
}
export function readMessage(received, settings) {
    const { contract } = settings;
    const { inner: body, delivery } = received;
    let { refusal } = received;
    let identity;
    try {
        const decoded = refusal ? undefined : decodeJob(body, contract);
        identity = decoded?.identity;
        if (decoded?.ok === false)
            throw decoded.error;
        if (decoded)
            return validMessage(received, settings, decoded);
    }
    catch (error) {
        if (error instanceof AsynchronousSchemaError)
            throw error;
        refusal = refusalOf(error);
    }
    identity ??= identifyUnchecked(body, contract);
    let key;
    try {
        key = keyOf(delivery, settings, { body, contract, identity });
    }
    catch {
        // A part of the key is missing, or is the very thing that was refused.
    }
    return { ...describe(received, settings, identity, key), refusal: refusal };
}
function validMessage(received, settings, decoded) {
    const { inner: body, delivery } = received;
    const { identity, content, comparable, spelledComparable } = decoded;
    const key = keyOf(delivery, settings, { body, contract: settings.contract, identity });
    const contentHash = sha256(content);
    const read = describe(received, settings, identity, key);
    const spelledKey = spelledKeyOf(delivery, settings, identity);
    return Object.assign(read, {
        job: decoded.value,
        contentHash,
        comparableHash: comparable === content ? contentHash : sha256(comparable),
        asSpelled: spelledKey ? describe(received, settings, identity, spelledKey) : undefined,
        spelledComparableHash: spelledComparable === comparable ? undefined : sha256(spelledComparable),
    });
}
/** For a message that belongs to none of `contracts` in particular, and so to no job. */
export function readUnrouted(received, settings, contracts) {
    const subjects = contracts.flatMap((contract) => identifyUnchecked(received.inner, contract).subjects);
    const read = describe(received, settings, { ...NO_IDENTITY, subjects }, undefined);
    return { ...read, refusal: received.refusal };
}
export function refusalOf(error) {
    if (error instanceof KeyError)
        return { reason: 'INVALID_KEY', error };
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
function describe({ body, brokerType, delivery, router, mayBeKeyedById }, { name, key: keyOption }, { version, subjects, identifiers }, key) {
    const occurrence = occurrenceOf(delivery);
    const isFromBody = !keyOption && !occurrence && delivery.jobKey === undefined;
    const keyedCarry = key && !isFromBody ? keyToCarry(key, name) : undefined;
    const keylessCarry = occurrence ?? (key ? undefined : delivery.jobKey);
    const carried = keyedCarry ?? keylessCarry;
    const bodyHash = sha256(body);
    const hashes = [letterHash(bodyHash, brokerType, carried)];
    if (keyedCarry)
        hashes.push(letterHash(bodyHash, brokerType, keylessCarry));
    if (mayBeKeyedById && delivery.messageId !== undefined) {
        const byId = letterHash(bodyHash, brokerType, `${keylessCarry} ${delivery.messageId}`);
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
            subjectHashes: (subjects.length > 1 ? [...new Set(subjects.map(String))] : subjects).map(subjectHash),
            identifiers,
            version,
            bytes: body.length,
            messageId: delivery.messageId?.toString(),
            publishedAt,
        },
        delivery,
        letter: {
            body: body.length > MAX_KEPT_BYTES ? body.subarray(0, MAX_KEPT_BYTES) : body,
            jobType: asLabel(delivery.type?.toString()),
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
