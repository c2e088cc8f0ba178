import { anyJson } from '../../boundary/contract/built-in.js';
import { sha256 } from '../../consumer/keys.js';
import { spanMs } from '../../consumer/options.js';
import { TerminalError } from '../../errors.js';
import { decodeForConsume, encodeForPublish } from '../../index.js';
import { refuseUnknown } from '../../options.js';
import { interval, type Query } from './database.js';
import { hashOfSubject, type Subject } from './subject.js';

export interface NewPayload {
  /** The same key gives the same ref. Until it expires, the data first stored under it stands. */
  readonly key: string;
  /** Whose data this is, for `store.erase`. */
  readonly subject: Subject;
  /** Any JSON value, up to 16 MiB. */
  readonly data: unknown;
  readonly ttlMs: number;
}

export interface StoredPayload {
  /** What a command carries in place of the data. It reveals neither key nor subject. */
  readonly ref: string;
  /** The SHA-256 of the stored data's canonical JSON, in hexadecimal. Undefined once erased. */
  readonly contentHash: string | undefined;
  readonly expiresAt: Date;
}

/** Data that is too large, or too private, to travel in a message. */
export interface Payloads {
  put(payload: NewPayload): Promise<StoredPayload>;
  /**
   * Rejects with a TerminalError whose reason is `PAYLOAD_MISSING`, `PAYLOAD_EXPIRED`,
   * `PAYLOAD_ERASED`, `PAYLOAD_CORRUPT` or, if `subject` is given and is not the owner,
   * `PAYLOAD_WRONG_SUBJECT`. Let it leave the handler: that makes a dead letter, whereas a
   * StoreError defers the job.
   */
  get<Data = unknown>(ref: string, options?: { readonly subject?: Subject }): Promise<Data>;
}

interface PayloadRow {
  subject_hash: Uint8Array | null;
  content_hash: Uint8Array | null;
  data: Uint8Array | null;
  expires_at: Date;
  expired: boolean;
}

const REF = /^payload:([0-9a-f]{64})$/;

const ifExpired = (column: string) =>
  `${column} = case when payload.expires_at <= now() then excluded.${column} else payload.${column} end`;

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

export function payloads(query: Query): Payloads {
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
      const [row] = await query<PayloadRow>(PUT, {
        keyHash,
        subjectHash,
        contentHash,
        data,
        ttlMs,
      });
      if (row.subject_hash && !subjectHash.equals(row.subject_hash)) {
        throw new TypeError(
          "This key holds another subject's payload: make the subject part of the key.",
        );
      }
      return {
        ref: `payload:${keyHash.toString('hex')}`,
        contentHash: row.content_hash ? Buffer.from(row.content_hash).toString('hex') : undefined,
        expiresAt: new Date(row.expires_at),
      };
    },

    async get<Data>(ref: string, { subject }: { subject?: Subject } = {}) {
      const hex = REF.exec(ref)?.[1];
      const [row] = hex ? await query<PayloadRow>(GET, { keyHash: Buffer.from(hex, 'hex') }) : [];
      if (!row) throw new TerminalError('PAYLOAD_MISSING');
      const { data, content_hash: contentHash, subject_hash: owner } = row;
      if (!data || !contentHash || !owner) throw new TerminalError('PAYLOAD_ERASED');
      if (subject !== undefined && !hashOfSubject(subject).equals(owner)) {
        throw new TerminalError('PAYLOAD_WRONG_SUBJECT');
      }
      if (row.expired) throw new TerminalError('PAYLOAD_EXPIRED');
      if (!sha256(data).equals(contentHash)) throw new TerminalError('PAYLOAD_CORRUPT');
      return decodeForConsume(data, anyJson) as Data;
    },
  };
}
