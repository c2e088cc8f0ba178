// Stores a message that is too large for its broker, and fetches it again by its pointer.
import { randomUUID } from 'node:crypto';
import { anyJson } from '../boundary/contract/built-in.js';
import { TerminalError } from '../errors.js';
import { encodeForPublish, tryDecodeForConsume } from '../index.js';
import { checkStore, wholeNumber } from '../options.js';
import { sha256 } from '../sha256.js';

/**
 * A place to keep messages that are too large for their broker, made by `s3Offload` or
 * `storeOffload`. Give the same one to the producer, the consumer and `prune`.
 */
export interface Offload {
  readonly '~offload': unknown;
}

/** The options that `s3Offload` and `storeOffload` share. */
export interface OffloadOptions {
  /**
   * A message of more bytes than this is offloaded even if its broker would accept it. Default:
   * only the messages that the broker would refuse are offloaded.
   */
  readonly thresholdBytes?: number | undefined;
}

/** The store's record of one offloaded message. */
export interface OffloadRecord {
  /** The object's unique name, made of ASCII letters, digits, dots and hyphens. */
  readonly name: string;
  /** Where the object is kept, such as `s3://bucket/prefix`. */
  readonly home: string;
  /** Up to two hashes of the message's subject, by either of which erasure finds it. */
  readonly subjectHashes: readonly string[];
  /** The message's body, if the store itself keeps it. */
  readonly data: Buffer | undefined;
}

/**
 * The part of an adapter that tracks offloaded messages. With each record, the adapter keeps a
 * "needed until" time, which decides when the message may be pruned.
 */
export interface OffloadRecords {
  /** Adds a record that is needed for `forMs` from now. An existing record is left unchanged. */
  add(record: OffloadRecord, forMs: number): Promise<void>;
  /** Whether there are no records at all. */
  isEmpty(): Promise<boolean>;
  /** Returns a record's `data`, or undefined if the record is missing or has none. */
  readData(name: string): Promise<Buffer | undefined>;
  /**
   * Extends each named record, so that it is needed for at least `forMs` from now. Missing and
   * released records are skipped.
   */
  keep(names: readonly string[], forMs: number): Promise<void>;
  /**
   * Releases a subject's records: removes the data and the subject's hashes from each, and sets its
   * "needed until" time to 0. Returns those records. A dry run only returns them.
   */
  release(subjectHash: string, isDryRun: boolean): Promise<Pick<OffloadRecord, 'name' | 'home'>[]>;
  /**
   * Returns the names of up to `limit` records in `home` that were needed until `until` or earlier.
   */
  findSpent(home: string, until: number, limit: number): Promise<string[]>;
  /** Removes the named records. */
  remove(names: readonly string[]): Promise<void>;
}

/**
 * One place where offloaded messages are kept as objects. A pointer to an object is the JSON
 * `[pointerClass, address]`, which is the format of AWS's extended clients.
 */
export interface ObjectHome {
  readonly id: string;
  readonly pointerClasses: readonly string[];
  addressOf(name: string): object;
  /** The name of the object at this address, or undefined if the address is outside this home. */
  nameAt(address: Record<string, unknown>): string | undefined;
  /**
   * Resolves to undefined if there is no such object. Reading may stop after `mostBytes + 1` bytes.
   */
  read(name: string, mostBytes: number): Promise<Buffer | undefined>;
  /**
   * `write` and `remove` are absent if the home is the store, which keeps each object in its
   * record.
   */
  write?(name: string, body: Buffer): Promise<void>;
  remove?(name: string): Promise<void>;
}

export const STORE_HOME = 'store';
/**
 * The name of an object that we stored: a UUID, and the hash of the body. The hash is part of the
 * name because other clients refuse a pointer that has an extra member.
 */
const OWN_NAME = /[0-9a-f]{32}\.([0-9a-f]{64})/;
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

  /**
   * Stores a message, and resolves to its pointer. The record is written first, so that a crash
   * leaves no object without a record. Calls with the same `id` and body share one object.
   */
  async put(
    body: Buffer,
    subjectHashes: readonly string[],
    delayMs: number,
    id?: string,
  ): Promise<Buffer> {
    const { home } = this;
    const name = `${sha256(id ?? randomUUID()).slice(0, 32)}.${sha256(body)}`;
    const record = { name, home: home.id, subjectHashes, data: home.write ? undefined : body };
    await this.#records?.add(record, delayMs);
    if (home.write) {
      await home.write(name, body);
      // An erasure may have removed the record during the upload.
      await this.#records?.add(record, delayMs);
    }
    // An earlier call may have added the record, which is then needed from now on too.
    if (id !== undefined) await this.#records?.keep([name], delayMs);
    return encodeForPublish([home.pointerClasses[0], home.addressOf(name)], anyJson);
  }

  /** Returns the address in a pointer, or undefined if the body is not a pointer. */
  addressIn(body: Buffer): Record<string, unknown> | undefined {
    const { pointerClasses } = this.home;
    if (body.length > MOST_POINTER_BYTES) return undefined;
    if (!pointerClasses.some((name) => body.includes(name))) return undefined;
    const read = tryDecodeForConsume(body, anyJson);
    const [first, address] = read.ok && Array.isArray(read.value) ? read.value : [];
    return pointerClasses.includes(first) ? Object(address) : undefined;
  }

  /**
   * Rejects with a TerminalError if the pointer or its object is at fault. Any other error is an
   * outage.
   */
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
  checkStore(store);
  return Object(store)['~adapter']?.offloads;
}
