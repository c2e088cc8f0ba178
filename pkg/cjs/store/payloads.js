"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.payloads = payloads;
const built_in_js_1 = require("../boundary/contract/built-in.js");
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const options_js_1 = require("../options.js");
const keys_js_1 = require("./keys.js");
const REF = /^payload:([0-9a-f]{64})$/;
function payloads(records) {
    return {
        async put({ key, subject, data: value, ttlMs, ...rest }) {
            (0, options_js_1.refuseUnknown)(rest, 'payloads.put');
            if (typeof key !== 'string' || key === '') {
                throw new TypeError('key must be a non-empty string.');
            }
            (0, options_js_1.spanMs)(ttlMs, 'ttlMs', 1);
            const subjectHash = (0, keys_js_1.checkedSubjectHash)(subject);
            const data = (0, index_js_1.encodeForPublish)(value, built_in_js_1.anyJson);
            const keyHash = (0, keys_js_1.sha256)(key);
            const offered = { subjectHash, contentHash: (0, keys_js_1.sha256)(data), data };
            const { content, expiresAt } = await records.put(keyHash, offered, ttlMs);
            if (content && subjectHash !== content.subjectHash) {
                throw new TypeError("This key holds another subject's payload: make the subject part of the key.");
            }
            const contentHash = content?.contentHash;
            return { ref: `payload:${keyHash}`, contentHash, expiresAt };
        },
        async get(ref, options) {
            (0, options_js_1.optionalObject)(options, "payloads.get's options", "{ subject: 'cus_42' }");
            const { subject, ...rest } = { ...options };
            (0, options_js_1.refuseUnknown)(rest, 'payloads.get');
            if (subject === undefined) {
                throw new TypeError("payloads.get needs the payload's subject, as in get(ref, { subject }).");
            }
            const expected = (0, keys_js_1.checkedSubjectHash)(subject);
            const hex = REF.exec(ref)?.[1];
            const found = hex && (await records.get(hex));
            if (!found)
                throw new errors_js_1.TerminalError('PAYLOAD_MISSING');
            if (!found.content)
                throw new errors_js_1.TerminalError('PAYLOAD_ERASED');
            const { data, contentHash, subjectHash } = found.content;
            if (expected !== subjectHash)
                throw new errors_js_1.TerminalError('PAYLOAD_WRONG_SUBJECT');
            if (found.hasExpired)
                throw new errors_js_1.TerminalError('PAYLOAD_EXPIRED');
            if ((0, keys_js_1.sha256)(data) !== contentHash)
                throw new errors_js_1.TerminalError('PAYLOAD_CORRUPT');
            return (0, index_js_1.decodeForConsume)(data, built_in_js_1.anyJson);
        },
    };
}
