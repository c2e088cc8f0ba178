import { anyJson } from '../boundary/contract/built-in.js';
import { TerminalError } from '../errors.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
import { optionalObject, refuseUnknown, spanMs } from '../options.js';
import { checkedSubjectHash, sha256 } from './keys.js';
const REF = /^payload:([0-9a-f]{64})$/;
export function payloads(records) {
    return {
        async put({ key, subject, data: value, ttlMs, ...rest }) {
            refuseUnknown(rest, 'payloads.put');
            if (typeof key !== 'string' || key === '') {
                throw new TypeError('key must be a non-empty string.');
            }
            spanMs(ttlMs, 'ttlMs', 1);
            const subjectHash = checkedSubjectHash(subject);
            const data = encodeForPublish(value, anyJson);
            const keyHash = sha256(key);
            const offered = { subjectHash, contentHash: sha256(data), data };
            const { content, expiresAt } = await records.put(keyHash, offered, ttlMs);
            if (content && subjectHash !== content.subjectHash) {
                throw new TypeError("This key holds another subject's payload: make the subject part of the key.");
            }
            const contentHash = content?.contentHash;
            return { ref: `payload:${keyHash}`, contentHash, expiresAt };
        },
        async get(ref, options) {
            optionalObject(options, "payloads.get's options", "{ subject: 'cus_42' }");
            const { subject, ...rest } = { ...options };
            refuseUnknown(rest, 'payloads.get');
            if (subject === undefined) {
                throw new TypeError("payloads.get needs the payload's subject, as in get(ref, { subject }).");
            }
            const expected = checkedSubjectHash(subject);
            const hex = REF.exec(ref)?.[1];
            const found = hex && (await records.get(hex));
            if (!found)
                throw new TerminalError('PAYLOAD_MISSING');
            if (!found.content)
                throw new TerminalError('PAYLOAD_ERASED');
            const { data, contentHash, subjectHash } = found.content;
            if (expected !== subjectHash)
                throw new TerminalError('PAYLOAD_WRONG_SUBJECT');
            if (found.hasExpired)
                throw new TerminalError('PAYLOAD_EXPIRED');
            if (sha256(data) !== contentHash)
                throw new TerminalError('PAYLOAD_CORRUPT');
            return decodeForConsume(data, anyJson);
        },
    };
}
