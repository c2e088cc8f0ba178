/** Why a message was refused. Later releases may add codes. */
type ErrorCode = 'MESSAGE_TOO_LARGE' | 'EMPTY_MESSAGE' | 'INVALID_UTF8' | 'MALFORMED_JSON' | 'DUPLICATE_KEY' | 'UNSAFE_NUMBER' | 'TOO_DEEP' | 'UNSUPPORTED_VALUE' | 'UNSUPPORTED_VERSION' | 'SCHEMA_VIOLATION' | 'INVALID_ENVELOPE' | 'UNKNOWN_TYPE';
/** One fault in a refused message. */
interface Issue {
    /** A JSON Pointer to the field at fault, even a missing one. Keys are cut at 64 characters. */
    readonly path: string;
    /** The schema keyword or the wire rule that failed. */
    readonly keyword: string;
    /** What is wrong, in words. It quotes no value from the message. */
    readonly message: string;
}
/** How much of an oversized message one field takes up. */
interface FieldSize {
    /** A JSON Pointer to the field. */
    readonly path: string;
    /** The field's encoded size, in bytes. */
    readonly bytes: number;
}
interface Explanation {
    code: ErrorCode;
    message: string;
    issues: readonly Issue[];
    hint?: string;
    offset?: number;
    bytes?: number;
    limit?: number;
    largestFields?: readonly FieldSize[];
}
/**
 * The error for a message that breaks its contract. Retrying cannot help. The error holds no value
 * from the message, so it is safe to log.
 */
declare class InvalidMessageError extends Error {
    /** Why the message was refused. */
    readonly code: ErrorCode;
    /** What is wrong with the message. There is at least one issue, and there are at most 20. */
    readonly issues: readonly Issue[];
    /** The likely cause and its fix, if the fault is a recognised one. */
    readonly hint?: string;
    /** For a UTF-8 or JSON fault in a received body: the offset of the first bad byte, from 0. */
    readonly offset?: number;
    /** With `MESSAGE_TOO_LARGE`: the message's size. Past 16 MiB, encode gives only a lower bound. */
    readonly bytes?: number;
    /** With `MESSAGE_TOO_LARGE`: the contract's `maxBytes`. */
    readonly limit?: number;
    /** With `MESSAGE_TOO_LARGE` from encode: up to five fields, the largest first. */
    readonly largestFields?: readonly FieldSize[];
    /**
     * Returns the error of the schema library or upgrade that refused the message, if one did. That
     * error may quote the message, so take care when logging it.
     */
    readonly revealCause?: () => unknown;
    constructor(explanation: Explanation);
}
/** A mistake in a contract. It is a bug in the program, and says nothing about any message. */
declare class ContractDefinitionError extends Error {
}

export { ContractDefinitionError, InvalidMessageError };
export type { ErrorCode, FieldSize, Issue };
