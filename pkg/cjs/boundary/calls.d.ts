import { type WeeklyDigest } from './built-in.js';
import type { Contract } from './contract-types.js';
import { type InvalidMessageError } from './errors.js';
/** A message as a queue's client hands it over. A string is measured as UTF-8. */
export type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;
/** `version` is undefined under a contract without versions. */
export type CheckResult<Value> = {
    ok: true;
    value: Value;
    version: number | undefined;
} | {
    ok: false;
    error: InvalidMessageError;
};
/**
 * Checks a value against a contract and returns its canonical JSON.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export declare function encodeForPublish(value: WeeklyDigest): Buffer;
export declare function encodeForPublish<Message>(value: NoInfer<Message>, contract: Contract<Message>): Buffer;
/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if it breaks the contract, which no retry will change.
 */
export declare function decodeForConsume(body: MessageBody): WeeklyDigest;
export declare function decodeForConsume<Message>(body: MessageBody, contract: Contract<Message>): Message;
/**
 * Applies decode's checks to a value that the queue has parsed already, and returns a copy of it.
 * @throws {InvalidMessageError} if it breaks the contract.
 */
export declare function checkValue(value: unknown): WeeklyDigest;
export declare function checkValue<Message>(value: unknown, contract: Contract<Message>): Message;
/** As `encodeForPublish`, but returns a refusal. A wrong call still throws. */
export declare function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
export declare function tryEncodeForPublish<Message>(value: NoInfer<Message>, contract: Contract<Message>): CheckResult<Buffer>;
/** As `decodeForConsume`, but returns a refusal. A wrong call still throws. */
export declare function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
export declare function tryDecodeForConsume<Message>(body: MessageBody, contract: Contract<Message>): CheckResult<Message>;
