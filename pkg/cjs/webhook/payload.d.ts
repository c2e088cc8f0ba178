/** Strict JSON, as a message is. */
export declare function parseCommand(body: Uint8Array): unknown;
/** The same, but an integer that a number cannot hold becomes a bigint, and so is never rounded. */
export declare function parsePayload(body: Buffer): unknown;
