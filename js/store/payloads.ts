import { anyJson } from '../boundary/contract/built-in.js';
import { TerminalError } from '../errors.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
import { optionalObject, refuseUnknown, spanMs } from '../options.js';
import { sha256 } from '../sha256.js';
import { checkedSubjectHash, type Subject } from './keys.js';

/** The argument of `store.payloads.put`. */
export interface NewPayload {
  /**
   * The same key always gives the same ref. The data first stored under a key stays until it
   * expires.
   */
  readonly key: string;
  /** Whose data this is, for `store.erase`. */
  readonly subject: Subject;
  /** Any JSON value, up to 16 MiB. */
  readonly data: unknown;
  /** How long the data is kept. After that, `get` rejects and `prune` removes the data. */
  readonly ttlMs: number;
}

/** The result of `store.payloads.put`. */
export interface StoredPayload {
  /** What a command carries in place of the data. It reveals neither key nor subject. */
  readonly ref: string;
  /** The SHA-256 of the stored data's canonical JSON, in hexadecimal. Undefined once erased. */
  readonly contentHash: string | undefined;
  readonly expiresAt: Date;
}

/** Data that is too large, or too private, to travel in a message. */
export interface Payloads {
  /** Stores the data, and returns the ref to put in a message. It is safe to repeat. */
  put(payload: NewPayload): Promise<StoredPayload>;
  /**
   * Returns the data behind a ref. A ref comes from a message and cannot be trusted, so `subject`
   * says whose data the caller expects.
   *
   * Rejects with a TerminalError whose reason is `PAYLOAD_MISSING`, `PAYLOAD_EXPIRED`,
   * `PAYLOAD_ERASED`, `PAYLOAD_CORRUPT` or `PAYLOAD_WRONG_SUBJECT`. Do not catch errors in your
   * handler: a TerminalError dead-letters the job, and a StoreError defers it.
   */
  get<Data = unknown>(ref: string, options: { readonly subject: Subject }): Promise<Data>;
}

/** The part of a payload's record that erasure removes. */
export interface PayloadContent {
  readonly subjectHash: string;
  readonly contentHash: string;
  readonly data: Buffer;
}

/**
 * The part of an adapter that keeps payloads. An erased payload keeps its record, without content,
 * until it expires. A repeated `put` therefore cannot restore it.
 */
export interface PayloadRecords {
  /**
   * Stores the content unless the key has a record that has not expired. Returns what the key holds
   * afterwards.
   */
  put(
    keyHash: string,
    content: PayloadContent,
    ttlMs: number,
  ): Promise<{ content: Omit<PayloadContent, 'data'> | undefined; expiresAt: Date }>;
  /** Returns the key's record, if it has one. `content` is undefined if the payload was erased. */
  get(
    keyHash: string,
  ): Promise<{ content: PayloadContent | undefined; hasExpired: boolean } | undefined>;
  /**
   * Removes the content of the subject's payloads, and returns how many. A dry run only counts
   * them.
   */
  erase(subjectHash: string, isDryRun: boolean): Promise<number>;
}

const REF = /^payload:([0-9a-f]{64})$/;

export function payloads(records: PayloadRecords): Payloads {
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
        throw new TypeError(
          "This key holds another subject's payload: make the subject part of the key.",
        );
      }
      const contentHash = content?.contentHash;
      return { ref: `payload:${keyHash}`, contentHash, expiresAt };
    },

    async get<Data>(ref: string, options: { subject: Subject }) {
      optionalObject(options, "payloads.get's options", "{ subject: 'cus_42' }");
      const { subject, ...rest } = { ...options };
      refuseUnknown(rest, 'payloads.get');
      if (subject === undefined) {
        throw new TypeError(
          "payloads.get needs the payload's subject, as in get(ref, { subject }).",
        );
      }
      const expected = checkedSubjectHash(subject);
      const hex = REF.exec(ref)?.[1];
      const found = hex && (await records.get(hex));
      if (!found) throw new TerminalError('PAYLOAD_MISSING');
      if (!found.content) throw new TerminalError('PAYLOAD_ERASED');
      const { data, contentHash, subjectHash } = found.content;
      if (expected !== subjectHash) throw new TerminalError('PAYLOAD_WRONG_SUBJECT');
      if (found.hasExpired) throw new TerminalError('PAYLOAD_EXPIRED');
      if (sha256(data) !== contentHash) throw new TerminalError('PAYLOAD_CORRUPT');
      return decodeForConsume(data, anyJson) as Data;
    },
  };
}
