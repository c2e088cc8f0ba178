import { type WeeklyDigest } from '../contract/built-in.js';
import type { Contract } from '../contract/contract-types.js';
import { type CheckResult, type MessageBody } from './checks.js';
export type { CheckResult, MessageBody };
/**
 * Checks a value against a contract and returns its canonical JSON.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export declare function encodeForPublish(value: WeeklyDigest): Buffer;
export declare function encodeForPublish<Input>(value: NoInfer<Input>, contract: Contract<unknown, string, Input>): Buffer;
/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if it breaks the contract, which no retry will change.
 */
export declare function decodeForConsume(body: MessageBody): WeeklyDigest;
export declare function decodeForConsume<Message>(body: MessageBody, contract: Contract<Message, string, unknown>): Message;
/**
 * Applies decode's checks to a value that the queue has parsed already, and returns a copy of it.
 * @throws {InvalidMessageError} if it breaks the contract.
 */
export declare function checkValue(value: unknown): WeeklyDigest;
export declare function checkValue<Message>(value: unknown, contract: Contract<Message, string, unknown>): Message;
/** As `encodeForPublish`, but returns a refusal. A wrong call still throws. */
export declare function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
export declare function tryEncodeForPublish<Input>(value: NoInfer<Input>, contract: Contract<unknown, string, Input>): CheckResult<Buffer>;
/**
 * As `decodeForConsume`, but returns a refusal. A wrong call still throws. The error of a refused
 * body has no stack frames: the fault is the sender's, and they would cost more than all the rest.
 */
export declare function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
export declare function tryDecodeForConsume<Message>(body: MessageBody, contract: Contract<Message, string, unknown>): CheckResult<Message>;
