// The public encode and decode functions. Each runs the checks in Rust, and then the contract's own
// code, if it has any: a schema library's parser, and upgrades.

import { type WeeklyDigest, weeklyDigest } from '../contract/built-in.js';
import { bindingOf, type ContractBinding } from '../contract/contract.js';
import type { Contract } from '../contract/contract-types.js';
import {
  asBytes,
  asText,
  type CheckResult,
  consumeBody,
  consumeValue,
  type MessageBody,
  publishValue,
  type ReadBody,
} from './checks.js';

export type { CheckResult, MessageBody };

/** An omitted contract means `weeklyDigest`, but an explicit `undefined` is an error. */
type OptionalContract = [contract?: Contract];

/**
 * Checks a value against a contract and returns its canonical JSON. This form, without a contract,
 * uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
export function encodeForPublish(value: WeeklyDigest): Buffer;
/**
 * Checks a value against a contract and returns its canonical JSON, ready to publish.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
export function encodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): Buffer;
export function encodeForPublish(value: unknown, ...given: OptionalContract): Buffer {
  return unwrap(encode(value, bindingFor(given), asBytes));
}

/**
 * Like `encodeForPublish`, but returns the JSON as a string, for a broker that takes text.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
export function encodeToString<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): string {
  return unwrap(encode(value, bindingOf(contract), asText));
}

/**
 * Checks a received body against a contract and returns its value. This form, without a contract,
 * uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if the body breaks the contract. A retry cannot help.
 */
export function decodeForConsume(body: MessageBody): WeeklyDigest;
/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if the body breaks the contract. A retry cannot help.
 */
export function decodeForConsume<Message>(
  body: MessageBody,
  contract: Contract<Message, string, unknown>,
): Message;
export function decodeForConsume(body: MessageBody, ...given: OptionalContract): unknown {
  return unwrap(decode(body, bindingFor(given), true));
}

/**
 * Applies the checks of `decodeForConsume` to a value that the queue's client has already parsed,
 * and returns a copy of the value. This form, without a contract, uses the built-in `weeklyDigest`.
 * @throws {InvalidMessageError} if the value breaks the contract.
 */
export function checkValue(value: unknown): WeeklyDigest;
/**
 * Applies the checks of `decodeForConsume` to a value that the queue's client has already parsed,
 * and returns a copy of the value.
 * @throws {InvalidMessageError} if the value breaks the contract.
 */
export function checkValue<Message>(
  value: unknown,
  contract: Contract<Message, string, unknown>,
): Message;
export function checkValue(value: unknown, ...given: OptionalContract): unknown {
  return unwrap(check(value, bindingFor(given)));
}

/** Like `checkValue`, but returns either the error or the value with its version. */
export function tryCheckValue(value: unknown, contract: Contract): CheckResult<unknown> {
  return check(value, bindingOf(contract));
}

/**
 * Like `encodeForPublish`, but returns an `InvalidMessageError` instead of throwing it. This form,
 * without a contract, uses the built-in `weeklyDigest`.
 */
export function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
/**
 * Like `encodeForPublish`, but returns an `InvalidMessageError` instead of throwing it. A
 * programming mistake, such as passing something that is not a contract, still throws.
 */
export function tryEncodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): CheckResult<Buffer>;
export function tryEncodeForPublish(
  value: unknown,
  ...given: OptionalContract
): CheckResult<Buffer> {
  return encode(value, bindingFor(given), asBytes);
}

/**
 * Like `decodeForConsume`, but returns an `InvalidMessageError` instead of throwing it. This form,
 * without a contract, uses the built-in `weeklyDigest`.
 */
export function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
/**
 * Like `decodeForConsume`, but returns an `InvalidMessageError` instead of throwing it. A
 * programming mistake, such as passing a parsed object as the body, still throws. The error of a
 * refused body has no stack trace: the fault is the sender's, and capturing the trace would cost
 * more than the check itself.
 */
export function tryDecodeForConsume<Message>(
  body: MessageBody,
  contract: Contract<Message, string, unknown>,
): CheckResult<Message>;
export function tryDecodeForConsume(
  body: MessageBody,
  ...given: OptionalContract
): CheckResult<unknown> {
  return decode(body, bindingFor(given), false);
}

/** Like `tryEncodeForPublish`, but `readBody` decides whether the result is bytes or text. */
export function tryEncodeAs<Body extends MessageBody>(
  value: unknown,
  contract: Contract,
  readBody: ReadBody<Body>,
): CheckResult<Body> {
  return encode(value, bindingOf(contract), readBody);
}

function bindingFor(given: OptionalContract): ContractBinding {
  return bindingOf(given.length === 0 ? weeklyDigest : (given[0] as Contract));
}

function encode<Body extends MessageBody>(
  value: unknown,
  binding: ContractBinding,
  readBody: ReadBody<Body>,
): CheckResult<Body> {
  const result = publishValue(value, binding, readBody);
  return binding.conversion === undefined ? result : binding.conversion.afterEncode(result);
}

function decode(body: MessageBody, binding: ContractBinding, withStack: boolean) {
  const result = consumeBody(body, binding, withStack);
  return binding.conversion === undefined ? result : binding.conversion.afterDecode(result);
}

function check(value: unknown, binding: ContractBinding): CheckResult<unknown> {
  if (value === undefined) return decode(value, binding, true);
  const result = consumeValue(value, binding);
  return binding.conversion?.afterCheck(result) ?? result;
}

function unwrap<Value>(result: CheckResult<Value>): Value {
  if (result.ok) return result.value;
  throw result.error;
}
