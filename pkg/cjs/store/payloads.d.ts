import { type Subject } from './keys.js';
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
     * A ref comes from a message, so `subject` says whose data the caller expects. Rejects with a
     * TerminalError whose reason is `PAYLOAD_MISSING`, `PAYLOAD_EXPIRED`, `PAYLOAD_ERASED`,
     * `PAYLOAD_CORRUPT` or `PAYLOAD_WRONG_SUBJECT`. Let it leave the handler: that makes a dead
     * letter, whereas a StoreError defers the job.
     */
    get<Data = unknown>(ref: string, options: {
        readonly subject: Subject;
    }): Promise<Data>;
}
export interface PayloadContent {
    readonly subjectHash: string;
    readonly contentHash: string;
    readonly data: Buffer;
}
/** An erased payload keeps its record until it expires, so that a repeated put does not restore it. */
export interface PayloadRecords {
    /** Stores it unless the key holds one that has not expired, and says what the key holds now. */
    put(keyHash: string, content: PayloadContent, ttlMs: number): Promise<{
        content: Omit<PayloadContent, 'data'> | undefined;
        expiresAt: Date;
    }>;
    get(keyHash: string): Promise<{
        content: PayloadContent | undefined;
        hasExpired: boolean;
    } | undefined>;
    /** Removes the content of each of the subject's, and returns how many there were. */
    erase(subjectHash: string, isDryRun: boolean): Promise<number>;
}
export declare function payloads(records: PayloadRecords): Payloads;
