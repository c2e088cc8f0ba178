import type { PayloadRecords } from '../../../store/payloads.js';
import type { Query } from './sql.js';
import { base64, DURABLY, epochMs, interval } from './sql.js';

const ifExpired = (column: string) =>
  `${column} = case when payload.expires_at <= now() then excluded.${column} else payload.${column} end`;

const HASHES = "encode(subject_hash, 'hex') as subject, encode(content_hash, 'hex') as content";

const PUT = `
  insert into queue_contract.payloads as payload (key_hash, subject_hash, content_hash, data, expires_at)
  values (decode($keyHash, 'hex'), decode($subjectHash, 'hex'), decode($contentHash, 'hex'), $data, now() + ${interval('$ttlMs')})
  on conflict (key_hash) do update set
    ${['subject_hash', 'content_hash', 'data', 'expires_at'].map(ifExpired).join(', ')}
  returning ${HASHES}, ${epochMs('expires_at')} as "expiresAt", ${DURABLY}`;

const GET = `
  select ${HASHES}, ${base64('data')} as data, expires_at <= now() as "hasExpired"
  from queue_contract.payloads where key_hash = decode($keyHash, 'hex')`;

const OF_SUBJECT = "where subject_hash = decode($subjectHash, 'hex')";
const FIND = `select from queue_contract.payloads ${OF_SUBJECT}`;
const ERASE = `
  update queue_contract.payloads set subject_hash = null, content_hash = null, data = null
  ${OF_SUBJECT} returning ${DURABLY}`;

/** Both hashes are null once the payload is erased. */
type Hashes = { subject: string; content: string } | { subject: null; content: null };

function hashesOf({ subject, content }: Hashes) {
  return subject === null ? undefined : { subjectHash: subject, contentHash: content };
}

export function payloadRecords(query: Query): PayloadRecords {
  return {
    async put(keyHash, content, ttlMs) {
      const [row] = await query<Hashes & { expiresAt: number }>(PUT, {
        keyHash,
        ...content,
        ttlMs,
      });
      return { content: hashesOf(row), expiresAt: new Date(row.expiresAt) };
    },
    async get(keyHash) {
      const [row] = await query<Hashes & { data: string; hasExpired: boolean }>(GET, { keyHash });
      if (!row) return undefined;
      const hashes = hashesOf(row);
      const content = hashes && { ...hashes, data: Buffer.from(row.data, 'base64') };
      return { content, hasExpired: row.hasExpired };
    },
    erase: async (subjectHash, isDryRun) =>
      (await query(isDryRun ? FIND : ERASE, { subjectHash })).length,
  };
}
