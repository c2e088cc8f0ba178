/**
 * The values of the contract's key fields and audit fields, by field name. Strings are cut at 256
 * characters.
 */
type Identifiers = Readonly<Record<string, string | number | boolean>>;

/**
 * A place to keep messages that are too large for their broker, made by `s3Offload` or
 * `storeOffload`. Give the same one to the producer, the consumer and `prune`.
 */
interface Offload {
    readonly '~offload': unknown;
}
/** The options that `s3Offload` and `storeOffload` share. */
interface OffloadOptions {
    /**
     * A message of more bytes than this is offloaded even if its broker would accept it. Default:
     * only the messages that the broker would refuse are offloaded.
     */
    readonly thresholdBytes?: number | undefined;
}
/** The store's record of one offloaded message. */
interface OffloadRecord {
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
interface OffloadRecords {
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

export type { Identifiers, Offload, OffloadOptions, OffloadRecord, OffloadRecords };
