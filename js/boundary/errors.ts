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

export interface Issue {
  /** A JSON Pointer to the field itself, also if it is missing. Keys are cut at 64 characters. */
  readonly path: string;
  /** The schema keyword or the wire rule that failed. */
  readonly keyword: string;
  readonly message: string;
}

export interface FieldSize {
  readonly path: string;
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
 * A message that breaks its contract. Retrying cannot help. It holds no value from the message, and
 * so is safe to log.
 */
export class InvalidMessageError extends Error {
  declare readonly code: ErrorCode;
  /** At least one, and at most 20. */
  declare readonly issues: readonly Issue[];
  /** The usual cause and its cure, where the message's look gives them away. */
  declare readonly hint?: string;
  /** Where in a received body the bytes stop being acceptable JSON. */
  declare readonly offset?: number;
  /** With `MESSAGE_TOO_LARGE`: the size. Past 16 MiB, encode gives a lower bound. */
  declare readonly bytes?: number;
  /** With `MESSAGE_TOO_LARGE`: the contract's `maxBytes`. */
  declare readonly limit?: number;
  /** With `MESSAGE_TOO_LARGE` from encode: up to five fields, the largest first. */
  declare readonly largestFields?: readonly FieldSize[];
  /** What a schema library or an upgrade said, if one refused. That may quote the message. */
  declare readonly revealCause?: () => unknown;

  constructor(explanation: Explanation) {
    super(explanation.message);
    // A rest pattern would take a tenth of the time of a refusal.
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

/** A schema or an upgrade returned a promise. That is the program's fault, and not the message's. */
export class AsynchronousSchemaError extends TypeError {}
shareAcrossCopies(AsynchronousSchemaError, 'AsynchronousSchemaError', 'TypeError');

export interface IssueDetail {
  /** The path with `*` for each key that the contract does not declare. */
  readonly maskedPath: string;
  /** Where the field stands in a received body. */
  readonly offset?: number;
}

/** Not a WeakMap, whose entries cost the garbage collector a quarter of the time of a refusal. */
const DETAILS = Symbol('details');

export function setIssueDetails(error: InvalidMessageError, list: readonly IssueDetail[]): void {
  Object.defineProperty(error, DETAILS, { value: list });
}

/** One for each of the error's issues. An error made elsewhere has its paths masked whole. */
export function issueDetails(error: InvalidMessageError): readonly IssueDetail[] {
  return (
    (error as { [DETAILS]?: readonly IssueDetail[] })[DETAILS] ??
    error.issues.map(({ path }) => ({ maskedPath: path.replace(/[^/]+/g, '*') }))
  );
}
