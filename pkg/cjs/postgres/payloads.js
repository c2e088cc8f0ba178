"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.payloads = payloads;
const built_in_js_1 = require("../boundary/built-in.js");
const errors_js_1 = require("../consumer/errors.js");
const keys_js_1 = require("../consumer/keys.js");
const options_js_1 = require("../consumer/options.js");
const index_js_1 = require("../index.js");
const checks_js_1 = require("../options/checks.js");
const database_js_1 = require("./database.js");
const subject_js_1 = require("./subject.js");
const REF = /^payload:([0-9a-f]{64})$/;
const ifExpired = (column) => `${column} = case when payload.expires_at <= now() then excluded.${column} else payload.${column} end`;
/** An erased payload keeps its row until it expires, so that a repeated put does not bring it back. */
const PUT = `
  insert into queue_contract.payloads as payload (key_hash, subject_hash, content_hash, data, expires_at)
  values ($keyHash, $subjectHash, $contentHash, $data, now() + ${(0, database_js_1.interval)('$ttlMs')})
  on conflict (key_hash) do update set
    ${['subject_hash', 'content_hash', 'data', 'expires_at'].map(ifExpired).join(', ')}
  returning subject_hash, content_hash, expires_at`;
const GET = `
  select subject_hash, content_hash, data, expires_at <= now() as expired
  from queue_contract.payloads where key_hash = $keyHash`;
function payloads(query) {
    return {
        async put({ key, subject, data: value, ttlMs, ...rest }) {
            (0, checks_js_1.refuseUnknown)(rest, 'payloads.put');
            if (typeof key !== 'string' || key === '')
                throw new TypeError('key must be a non-empty string.');
            (0, options_js_1.spanMs)(ttlMs, 'ttlMs', 1);
            const subjectHash = (0, subject_js_1.hashOfSubject)(subject);
            const data = (0, index_js_1.encodeForPublish)(value, built_in_js_1.anyJson);
            const keyHash = (0, keys_js_1.sha256)(key);
            const contentHash = (0, keys_js_1.sha256)(data);
            const [row] = await query(PUT, {
                keyHash,
                subjectHash,
                contentHash,
                data,
                ttlMs,
            });
            if (row.subject_hash && !subjectHash.equals(row.subject_hash)) {
                throw new TypeError("This key holds another subject's payload: make the subject part of the key.");
            }
            return {
                ref: `payload:${keyHash.toString('hex')}`,
                contentHash: row.content_hash ? Buffer.from(row.content_hash).toString('hex') : undefined,
                expiresAt: new Date(row.expires_at),
            };
        },
        async get(ref, { subject } = {}) {
            const hex = REF.exec(ref)?.[1];
            const [row] = hex ? await query(GET, { keyHash: Buffer.from(hex, 'hex') }) : [];
            if (!row)
                throw new errors_js_1.TerminalError('PAYLOAD_MISSING');
            const { data, content_hash: contentHash, subject_hash: owner } = row;
            if (!data || !contentHash || !owner)
                throw new errors_js_1.TerminalError('PAYLOAD_ERASED');
            if (subject !== undefined && !(0, subject_js_1.hashOfSubject)(subject).equals(owner)) {
                throw new errors_js_1.TerminalError('PAYLOAD_WRONG_SUBJECT');
            }
            if (row.expired)
                throw new errors_js_1.TerminalError('PAYLOAD_EXPIRED');
            if (!(0, keys_js_1.sha256)(data).equals(contentHash))
                throw new errors_js_1.TerminalError('PAYLOAD_CORRUPT');
            return (0, index_js_1.decodeForConsume)(data, built_in_js_1.anyJson);
        },
    };
}
