import { addBrand, shareAcrossCopies } from '../brand.js';

/** Why a message was refused. Later releases may add codes. */
export type ErrorCode =
  | 'MESSAGE_TOO_LARGE'
  | 'EMPTY_MESSAGE'
  | 'INVALID_UTF8'
  | 'MALFORMED_JSON'
  | 'DUPLICATE_KEY'
  | 'UNSAFE_NUMBER'
  | 'TOO_DEEP'
  | 'UNSUPPORTED_VALUE'
  | 'UNSUPPORTED_VERSION'
  | 'SCHEMA_VIOLATION'
  | 'INVALID_ENVELOPE'
  | 'UNKNOWN_TYPE';

/** One fault in a refused message. */
export interface Issue {
  /** A JSON Pointer to the field at fault, even a missing one. Keys are cut at 64 characters. */
  readonly path: string;
  /** The schema keyword or the wire rule that failed. */
  readonly keyword: string;
  /** What is wrong, in words. It quotes no value from the message. */
  readonly message: string;
}

/** How much of an oversized message one field takes up. */
export interface FieldSize {
  /** A JSON Pointer to the field. */
  readonly path: string;
  /** The field's encoded size, in bytes. */
  readonly bytes: number;
}

export interface Explanation {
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
export class InvalidMessageError extends Error {
  /** Why the message was refused. */
  declare readonly code: ErrorCode;
  /** What is wrong with the message. There is at least one issue, and there are at most 20. */
  declare readonly issues: readonly Issue[];
  /** The likely cause and its fix, if the fault is a recognised one. */
  declare readonly hint?: string;
  /** For a UTF-8 or JSON fault in a received body: the offset of the first bad byte, from 0. */
  declare readonly offset?: number;
  /** With `MESSAGE_TOO_LARGE`: the message's size. Past 16 MiB, encode gives only a lower bound. */
  declare readonly bytes?: number;
  /** With `MESSAGE_TOO_LARGE`: the contract's `maxBytes`. */
  declare readonly limit?: number;
  /** With `MESSAGE_TOO_LARGE` from encode: up to five fields, the largest first. */
  declare readonly largestFields?: readonly FieldSize[];
  /**
   * Returns the error of the schema library or upgrade that refused the message, if one did. That
   * error may quote the message, so take care when logging it.
   */
  declare readonly revealCause?: () => unknown;

  constructor(explanation: Explanation) {
    super(explanation.message);
    // A rest pattern would be shorter, but would take a tenth of the time spent on a refusal.
    for (const key of Object.keys(explanation) as (keyof Explanation)[]) {
      if (key !== 'message') (this as Record<string, unknown>)[key] = explanation[key];
    }
  }
}
shareAcrossCopies(InvalidMessageError, 'InvalidMessageError');

/** A mistake in a contract. It is a bug in the program, and says nothing about any message. */
export class ContractDefinitionError extends Error {}
shareAcrossCopies(ContractDefinitionError, 'ContractDefinitionError');

/**
 * A contract's option is unknown, or has the wrong type. It is a TypeError, as for any other call,
 * and also counts as a ContractDefinitionError, since the option may have come from a file.
 */
export class ContractOptionError extends TypeError {}
addBrand(ContractOptionError, 'ContractDefinitionError');

/** A schema or an upgrade returned a promise. This is a bug in the program, not in the message. */
export class AsynchronousSchemaError extends TypeError {}
shareAcrossCopies(AsynchronousSchemaError, 'AsynchronousSchemaError', 'TypeError');

export interface IssueDetail {
  /** The path with `*` for each key that the contract does not declare. */
  readonly maskedPath: string;
  /** The field's byte offset in a received body. */
  readonly offset?: number;
}

/**
 * Details are stored under a symbol. With a WeakMap, garbage collection takes a quarter of the time
 * spent on a refusal.
 */
const DETAILS = Symbol('details');

export function setIssueDetails(error: InvalidMessageError, list: readonly IssueDetail[]): void {
  Object.defineProperty(error, DETAILS, { value: list });
}

/**
 * Returns a detail for each of the error's issues. If the error has no stored details, as when a
 * user constructed it, every key in its paths is masked.
 */
export function issueDetails(error: InvalidMessageError): readonly IssueDetail[] {
  return (
    (error as { [DETAILS]?: readonly IssueDetail[] })[DETAILS] ??
    error.issues.map(({ path }) => ({ maskedPath: path.replace(/[^/]+/g, '*') }))
  );
}
