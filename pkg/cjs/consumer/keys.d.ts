export declare function sha256(bytes: Uint8Array | string): Buffer;
/** The same for equal JSON values, however they were spelled. */
export declare function canonicalHash(value: unknown): Buffer;
export declare function jobKey(consumer: string, keyValues: readonly unknown[]): Buffer;
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export declare function stepKey(job: Buffer, step: string): string;
/** A number and its digits are one subject, since an operator types both alike. */
export declare function subjectHash(subject: string | number): Buffer;
