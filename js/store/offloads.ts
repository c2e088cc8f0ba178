// Where a message goes that is too large for its broker, and how it is fetched again.
import { randomUUID } from 'node:crypto';
import { anyJson } from '../boundary/contract/built-in.js';
import { TerminalError } from '../errors.js';
import { encodeForPublish, tryDecodeForConsume } from '../index.js';
import { wholeNumber } from '../options.js';
import { sha256 } from './keys.js';

/** From `s3Offload` or `storeOffload`. Give the same one to the producer, the consumer and `prune`. */
export interface Offload {
  readonly '~offload': unknown;
}

export interface OffloadOptions {
  /**
   * A message of more bytes than this is offloaded even if its broker would take it. Default: only
   * those are that the broker would refuse.
   */
  readonly thresholdBytes?: number | undefined;
}

export interface OffloadRecord {
  /** It is unique, and made of ASCII letters, digits, dots and hyphens. */
  readonly name: string;
  /** Where the object is, such as `s3://bucket/prefix`. */
  readonly home: string;
  readonly subjectHash: string | undefined;
  /** The message itself, if the store is its home. */
  readonly data: Buffer | undefined;
}

/** A record for each offloaded message, with the time until which it is known to be needed. */
export interface OffloadRecords {
  /** It is needed for `forMs` from now. A record that is there already stays as it is. */
  add(record: OffloadRecord, forMs: number): Promise<void>;
  isEmpty(): Promise<boolean>;
  readData(name: string): Promise<Buffer | undefined>;
  /** Each that is there, and is not released, is now needed for at least `forMs`. */
  keep(names: readonly string[], forMs: number): Promise<void>;
  /** Removes the data and the subject from each of the subject's, sets its time to 0, and returns its home. */
  release(subjectHash: string, isDryRun: boolean): Promise<string[]>;
  /** The names of up to `limit` of this home's records whose time is `until` or earlier. */
  findSpent(home: string, until: number, limit: number): Promise<string[]>;
  remove(names: readonly string[]): Promise<void>;
}

/** One place for objects. Its pointer is `[pointerClass, address]`, as that of AWS's extended clients is. */
export interface ObjectHome {
  readonly id: string;
  readonly pointerClasses: readonly string[];
  addressOf(name: string): object;
  /** Undefined if the address leads anywhere else. */
  nameAt(address: Record<string, unknown>): string | undefined;
  /** Resolves to undefined if there is no such object, and to no more than `mostBytes + 1` bytes. */
  read(name: string, mostBytes: number): Promise<Buffer | undefined>;
  /** The store as a home has neither: its objects are in their records. */
  write?(name: string, body: Buffer): Promise<void>;
  remove?(name: string): Promise<void>;
}

export const STORE_HOME = 'store';
/** The hash is in the name, since other clients refuse a pointer that has a member more. */
const OWN_NAME = /[0-9a-f-]{36}\.([0-9a-f]{64})/;
/** An S3 key has up to 1,024 bytes, which JSON may escape. */
export const MOST_POINTER_BYTES = 8_192;

export class Offloader {
  readonly home: ObjectHome;
  readonly thresholdBytes: number;
  readonly #records: OffloadRecords | undefined;

  constructor(home: ObjectHome, records: OffloadRecords | undefined, thresholdBytes = Infinity) {
    if (thresholdBytes !== Infinity) wholeNumber(thresholdBytes, 'thresholdBytes', 0);
    [this.home, this.#records, this.thresholdBytes] = [home, records, thresholdBytes];
  }

  /** Resolves to the pointer. The record comes first, so that a crash leaves no object without one. */
  async put(body: Buffer, subjectHash: string | undefined, delayMs: number): Promise<Buffer> {
    const { home } = this;
    const name = `${randomUUID()}.${sha256(body)}`;
    const record = { name, home: home.id, subjectHash, data: home.write ? undefined : body };
    await this.#records?.add(record, delayMs);
    if (home.write) {
      await home.write(name, body);
      // An erasure may have removed the record while the object was on its way.
      await this.#records?.add(record, delayMs);
    }
    return encodeForPublish([home.pointerClasses[0], home.addressOf(name)], anyJson);
  }

  /** Undefined for a body that is no pointer. */
  addressIn(body: Buffer): Record<string, unknown> | undefined {
    const { pointerClasses } = this.home;
    if (body.length > MOST_POINTER_BYTES) return undefined;
    if (!pointerClasses.some((name) => body.includes(name))) return undefined;
    const read = tryDecodeForConsume(body, anyJson);
    const [first, address] = read.ok && Array.isArray(read.value) ? read.value : [];
    return pointerClasses.includes(first) ? Object(address) : undefined;
  }

  /** Rejects with a TerminalError if the fault is the message's, and with any other in an outage. */
  async fetch(address: Record<string, unknown>, mostBytes: number): Promise<Buffer> {
    const { home } = this;
    const fault = (reason: string, message: string) => new TerminalError(reason, { message });
    const name = home.nameAt(address);
    if (name === undefined) {
      throw fault('OFFLOAD_FOREIGN', `The pointer leads outside ${home.id}, and was not followed.`);
    }
    const body = await home.read(name, mostBytes);
    if (!body) throw fault('OFFLOAD_MISSING', `The pointer's object is not in ${home.id}.`);
    if (body.length > mostBytes) {
      throw fault('MESSAGE_TOO_LARGE', `The pointer's object has more than ${mostBytes} bytes.`);
    }
    const hash = OWN_NAME.exec(name)?.[1];
    if (hash === undefined || hash === sha256(body)) return body;
    throw fault('OFFLOAD_ALTERED', "The pointer's object is not the one that was stored.");
  }

  async keep(pointer: Buffer, forMs: number): Promise<void> {
    const names = ownNameIn(pointer);
    if (names.length > 0) await this.#records?.keep(names, forMs);
  }
}

export const ownNameIn = (pointer: Buffer | undefined) =>
  OWN_NAME.exec(pointer?.toString('latin1') ?? '')?.slice(0, 1) ?? [];

export function offloaderOf(offload: Offload | undefined): Offloader | undefined {
  if (offload === undefined) return undefined;
  if (offload?.['~offload']) return offload['~offload'] as Offloader;
  throw new TypeError('offload must come from s3Offload() or storeOffload().');
}

export function offloadRecordsOf(store: object): OffloadRecords {
  const records = Object(store)['~offloads'];
  if (records) return records;
  throw new TypeError(
    'store must come from postgresStore(), redisStore(), memoryStore() or createStore().',
  );
}
