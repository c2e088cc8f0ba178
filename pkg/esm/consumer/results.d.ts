/** A result as it is stored: canonical JSON, or null for none. */
export type StoredResult = Buffer | null;
/** A value that is not JSON is stored as none, with the `problem`: the work is done all the same. */
export declare function toStored(value: unknown): {
    stored: StoredResult;
    problem?: unknown;
};
export declare function fromStored(stored: Uint8Array | null): unknown;
