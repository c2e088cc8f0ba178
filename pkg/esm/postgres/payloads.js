import { anyJson } from '../boundary/built-in.js';
import { TerminalError } from '../consumer/errors.js';
import { sha256 } from '../consumer/keys.js';
import { spanMs } from '../consumer/options.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
import { refuseUnknown } from '../options/checks.js';
import { interval } from './database.js';
import { hashOfSubject } from './subject.js';
const REF = /^payload:([0-9a-f]{64})$/;
const ifExpired = (column) => `${column} = case when payload.expires_at <= now() then excluded.${column} else payload.${column} end`;
/** An erased payload keeps its row until it expires, so that a repeated put does not bring it back. */
const PUT = `
  insert into queue_contract.payloads as payload (key_hash, subject_hash, content_hash, data, expires_at)
  values ($keyHash, $subjectHash, $contentHash, $data, now() + ${interval('$ttlMs')})
  on conflict (key_hash) do update set
    ${['subject_hash', 'content_hash', 'data', 'expires_at'].map(ifExpired).join(', ')}
  returning subject_hash, content_hash, expires_at`;
const GET = `
  select subject_hash, content_hash, data, expires_at <= now() as expired
  from queue_contract.payloads where key_hash = $keyHash`;
export function payloads(query) {
    return {
        async put({ key, subject, data: value, ttlMs, ...rest }) {
            refuseUnknown(rest, 'payloads.put');
            if (typeof key !== 'string' || key === '')
                throw new TypeError('key must be a non-empty string.');
            spanMs(ttlMs, 'ttlMs', 1);
            const subjectHash = hashOfSubject(subject);
            const data = encodeForPublish(value, anyJson);
            const keyHash = sha256(key);
            const contentHash = sha256(data);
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
                throw new TerminalError('PAYLOAD_MISSING');
            const { data, content_hash: contentHash, subject_hash: owner } = row;
            if (!data || !contentHash || !owner)
                throw new TerminalError('PAYLOAD_ERASED');
            if (subject !== undefined && !hashOfSubject(subject).equals(owner)) {
                throw new TerminalError('PAYLOAD_WRONG_SUBJECT');
            }
            if (row.expired)
                throw new TerminalError('PAYLOAD_EXPIRED');
            if (!sha256(data).equals(contentHash))
                throw new TerminalError('PAYLOAD_CORRUPT');
            return decodeForConsume(data, anyJson);
        },
    };
}
