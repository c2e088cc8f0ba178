// The two calls and their variants: Rust's checks, and then whatever code the contract has.

import { type WeeklyDigest, weeklyDigest } from '../contract/built-in.js';
import { bindingOf, type ContractBinding } from '../contract/contract.js';
import type { Contract } from '../contract/contract-types.js';
import type { Core } from '../wasm/core.js';
import {
  asBytes,
  asText,
  type CheckResult,
  consumeBody,
  consumeValue,
  type MessageBody,
  publishValue,
} from './checks.js';

export type { CheckResult, MessageBody };

/** A contract that is left out is `weeklyDigest`. One that is given as undefined is a mistake. */
type Given = [contract?: Contract];

/**
 * Checks a value against a contract and returns its canonical JSON.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export function encodeForPublish(value: WeeklyDigest): Buffer;
export function encodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): Buffer;
export function encodeForPublish(value: unknown, ...given: Given): Buffer {
  return unwrap(encode(value, bindingFor(given), asBytes));
}

/**
 * As `encodeForPublish`, but returns the same JSON as a string, for a broker that takes text.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export function encodeToString<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): string {
  return unwrap(encode(value, bindingOf(contract), asText));
}

/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if it breaks the contract, which no retry will change.
 */
export function decodeForConsume(body: MessageBody): WeeklyDigest;
export function decodeForConsume<Message>(
  body: MessageBody,
  contract: Contract<Message, string, unknown>,
): Message;
export function decodeForConsume(body: MessageBody, ...given: Given): unknown {
  return unwrap(decode(body, bindingFor(given), true));
}

/**
 * Applies decode's checks to a value that the queue has parsed already, and returns a copy of it.
 * @throws {InvalidMessageError} if it breaks the contract.
 */
export function checkValue(value: unknown): WeeklyDigest;
export function checkValue<Message>(
  value: unknown,
  contract: Contract<Message, string, unknown>,
): Message;
export function checkValue(value: unknown, ...given: Given): unknown {
  return unwrap(check(value, bindingFor(given)));
}

/** As `checkValue`, but returns a refusal, or the value with its version. */
export function tryCheckValue(value: unknown, contract: Contract): CheckResult<unknown> {
  return check(value, bindingOf(contract));
}

/** As `encodeForPublish`, but returns a refusal. A wrong call still throws. */
export function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
export function tryEncodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): CheckResult<Buffer>;
export function tryEncodeForPublish(value: unknown, ...given: Given): CheckResult<Buffer> {
  return encode(value, bindingFor(given), asBytes);
}

/**
 * As `decodeForConsume`, but returns a refusal. A wrong call still throws. The error of a refused
 * body has no stack frames: the fault is the sender's, and they would cost more than all the rest.
 */
export function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
export function tryDecodeForConsume<Message>(
  body: MessageBody,
  contract: Contract<Message, string, unknown>,
): CheckResult<Message>;
export function tryDecodeForConsume(body: MessageBody, ...given: Given): CheckResult<unknown> {
  return decode(body, bindingFor(given), false);
}

function bindingFor(given: Given): ContractBinding {
  return bindingOf(given.length === 0 ? weeklyDigest : (given[0] as Contract));
}

function encode<Body extends MessageBody>(
  value: unknown,
  binding: ContractBinding,
  readBody: (core: Core) => Body,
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
