/** The value of a contract's `subject` field, such as a customer's id. */
export type Subject = string | number;
/** In hexadecimal, as every key and hash of a store is. */
export declare function sha256(bytes: Uint8Array | string): string;
export declare function jobKey(consumer: string, keyValues: readonly unknown[]): string;
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export declare function stepKey(job: string, step: string): string;
/** A number and its digits are one subject, since an operator types both alike. */
export declare function subjectHash(subject: Subject): string;
/** For a subject that a caller names, where a message's may be anything. */
export declare function checkedSubjectHash(subject: Subject): string;
/** What stays of an erased subject. It cannot be matched with the hash in any other record. */
export declare function tombstoneOf(hashOfSubject: string): string;
/**
 * With its consumer and its reason, this tells one dead letter from another. Equal bodies are
 * different messages if their types differ, or their keys that did not come from the body.
 */
export declare function letterHash(bodyHash: string, type?: string, carriedKey?: string): string;
