import { Contract, DefineContract } from './shared/contract-types.js';
export { ContractDefinition, ContractFile, InputOf, JsonSchema, MessageOf } from './shared/contract-types.js';
import { MessageBody, CheckResult } from './shared/checks.js';
import { DefineCatalog, AnyCatalog } from './shared/catalog-types.js';
export { Catalog, CatalogDefinition, CatalogFile, InputsOf, MessagesOf, PayloadsByName } from './shared/catalog-types.js';
export { Envelope, UnwrappedMessage, unwrapEnvelope } from './shared/envelope.js';
import { ErrorCode } from './shared/errors.js';
export { ContractDefinitionError, FieldSize, InvalidMessageError, Issue } from './shared/errors.js';

interface WeeklyDigestFields {
    schema_version: 1;
    job_id: string;
    customer_id: string;
    /** Names the digest's data, which is stored elsewhere. */
    digest_ref: string;
}
/** A request for one customer's weekly digest. Extra fields are kept, and count toward the size. */
type WeeklyDigest = WeeklyDigestFields | (WeeklyDigestFields & {
    [field: string]: unknown;
});
/** A request to send one reminder. Extra fields are refused. */
interface UserReminder {
    schema_version?: 1;
    reminder_id: string;
    user_id: string;
    template_id: string;
    event_id: string;
    attachment_ids?: string[];
    template_version?: number;
}
/**
 * The built-in contract for `WeeklyDigest` messages, and the default contract of encode and decode.
 * A job is identified by `customer_id` and `job_id`, and its subject is `customer_id`.
 */
declare const weeklyDigest: Contract<WeeklyDigest, 'schema_version'>;
/**
 * The built-in contract for `UserReminder` messages. A job is identified by `event_id`, and its
 * subject is `user_id`.
 */
declare const userReminder: Contract<UserReminder, 'schema_version'>;

/**
 * Checks a value against a contract and returns its canonical JSON. This form, without a contract,
 * uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
declare function encodeForPublish(value: WeeklyDigest): Buffer;
/**
 * Checks a value against a contract and returns its canonical JSON, ready to publish.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
declare function encodeForPublish<Input>(value: NoInfer<Input>, contract: Contract<unknown, string, Input>): Buffer;
/**
 * Like `encodeForPublish`, but returns the JSON as a string, for a broker that takes text.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
declare function encodeToString<Input>(value: NoInfer<Input>, contract: Contract<unknown, string, Input>): string;
/**
 * Checks a received body against a contract and returns its value. This form, without a contract,
 * uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if the body breaks the contract. A retry cannot help.
 */
declare function decodeForConsume(body: MessageBody): WeeklyDigest;
/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if the body breaks the contract. A retry cannot help.
 */
declare function decodeForConsume<Message>(body: MessageBody, contract: Contract<Message, string, unknown>): Message;
/**
 * Applies the checks of `decodeForConsume` to a value that the queue's client has already parsed,
 * and returns a copy of the value. This form, without a contract, uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if the value breaks the contract.
 */
declare function checkValue(value: unknown): WeeklyDigest;
/**
 * Applies the checks of `decodeForConsume` to a value that the queue's client has already parsed,
 * and returns a copy of the value.
 * @throws {InvalidMessageError} if the value breaks the contract.
 */
declare function checkValue<Message>(value: unknown, contract: Contract<Message, string, unknown>): Message;
/**
 * Like `encodeForPublish`, but returns an `InvalidMessageError` instead of throwing it. This form,
 * without a contract, uses the built-in `weeklyDigest`.
 */
declare function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
/**
 * Like `encodeForPublish`, but returns an `InvalidMessageError` instead of throwing it. A
 * programming mistake, such as passing something that is not a contract, still throws.
 */
declare function tryEncodeForPublish<Input>(value: NoInfer<Input>, contract: Contract<unknown, string, Input>): CheckResult<Buffer>;
/**
 * Like `decodeForConsume`, but returns an `InvalidMessageError` instead of throwing it. This form,
 * without a contract, uses the built-in `weeklyDigest`.
 */
declare function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
/**
 * Like `decodeForConsume`, but returns an `InvalidMessageError` instead of throwing it. A
 * programming mistake, such as passing a parsed object as the body, still throws. The error of a
 * refused body has no stack trace: the fault is the sender's, and capturing the trace would cost
 * more than the check itself.
 */
declare function tryDecodeForConsume<Message>(body: MessageBody, contract: Contract<Message, string, unknown>): CheckResult<Message>;

/**
 * Defines a catalog, which gives each type of job its own contract. A contract is compiled when it
 * is first used, so a mistake in its schema throws then. Call `toJSON()` to check them all at once.
 */
declare const defineCatalog: DefineCatalog;

/**
 * Defines a contract: the schemas and limits that producers and consumers of a message share. A
 * mistake in the definition throws here, not when the first message arrives.
 */
declare const defineContract: DefineContract;

/** The default size limit: 256 KiB, inclusive. */
declare const MAX_MESSAGE_BYTES: 262144;

interface KeyCounts {
    /**
     * Repeats with the same content or another version, which a consumer would skip as duplicates.
     */
    readonly repeated: number;
    /** Repeats with different content, which a consumer would dead-letter as `KEY_CONFLICT`. */
    readonly conflicting: number;
}

/** One way in which messages broke the contract. It holds no value from any message. */
interface ObservedFinding {
    /** The contract's name, or the catalog's name if the catalog lacks the message's type. */
    readonly contract: string;
    /**
     * The error's code. It is `CHECK_FAILED` if the check itself threw. After 1,000 different
     * findings, any new ones are counted together as `OTHER`.
     */
    readonly code: ErrorCode | 'CHECK_FAILED' | 'OTHER';
    /** A JSON Pointer, with `*` for an array's index and for a key that no schema declares. */
    readonly path: string;
    /** The schema keyword or the wire rule that failed. */
    readonly keyword: string;
    /** How many messages have had this finding so far. */
    readonly count: number;
}
/** The options of `observeContract`. */
interface ObserveOptions {
    /**
     * Called for each finding of each message. To log each kind of finding once, log only when
     * `count` is 1. Default: none, and findings appear only in `report()`.
     */
    readonly onFinding?: ((finding: ObservedFinding) => unknown) | undefined;
    /**
     * With `publish`, a value is checked as encode would check it, including `unknownFields`. Text
     * and bytes are always checked as decode would. Default: `consume`.
     */
    readonly side?: 'consume' | 'publish' | undefined;
}
/** What an observer has counted since it was created. */
interface ObserverReport {
    /** How many messages were observed. */
    readonly seen: number;
    /** How many of the observed messages the contract would have refused. */
    readonly refused: number;
    /** The findings, with the most frequent first. */
    readonly findings: ObservedFinding[];
    /** How many valid messages repeated the `idempotencyKey` of an earlier message. */
    readonly keys: KeyCounts;
}
/** Counts the messages that one contract would refuse. `observeContract` creates it. */
interface ContractObserver {
    /** Checks a body (text or bytes) or a parsed value. It never throws or modifies its argument. */
    observe(bodyOrValue: unknown): void;
    /** Checks a parsed value, such as a BullMQ job's data. A string or null is not read as a body. */
    observeValue(value: unknown): void;
    /** Returns the counts so far. It does not reset them. */
    report(): ObserverReport;
}
/** Counts the messages that a catalog would refuse. `observeContract` creates it. */
interface CatalogObserver {
    /**
     * Checks a body or a parsed value against the contract of the job type `type`. It never throws.
     */
    observe(type: string | undefined, bodyOrValue: unknown): void;
    /**
     * Checks a parsed value, such as a BullMQ job's data. A string or null is not read as a body, and
     * a job without data counts as `{}`.
     */
    observeValue(type: string | undefined, value: unknown): void;
    /** Returns the counts so far. It does not reset them. */
    report(): ObserverReport;
}
/**
 * Returns an observer that counts what a catalog's contracts would refuse, so that you can try them
 * on live traffic before enforcing them.
 */
declare function observeContract(catalog: AnyCatalog, options?: ObserveOptions): CatalogObserver;
/**
 * Returns an observer that counts what a contract would refuse, so that you can try the contract on
 * live traffic before enforcing it.
 */
declare function observeContract(contract: Contract, options?: ObserveOptions): ContractObserver;

export { CheckResult, Contract, ErrorCode, MAX_MESSAGE_BYTES, MessageBody, checkValue, decodeForConsume, defineCatalog, defineContract, encodeForPublish, encodeToString, observeContract, tryDecodeForConsume, tryEncodeForPublish, userReminder, weeklyDigest };
export type { CatalogObserver, ContractObserver, ObserveOptions, ObservedFinding, ObserverReport, UserReminder, WeeklyDigest };
