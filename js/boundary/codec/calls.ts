// The two calls and their variants: JavaScript values in and out, around one call into Rust.

import { viewOf } from '../body.js';
import { type WeeklyDigest, weeklyDigest } from '../contract/built-in.js';
import { bindingOf } from '../contract/contract.js';
import type { Contract } from '../contract/contract-types.js';
import { type Explanation, InvalidMessageError, setIssueDetails } from '../errors.js';
import { tagOf } from '../plain-data.js';
import { type Binding, type Core, coreFor, discardCore } from '../wasm/core.js';
import { utf8Length } from '../wasm/text.js';
import { FlatValue } from './flatten-value.js';
import { readRejection } from './read-rejection.js';

/** A message as a queue's client hands it over. A string is measured as UTF-8. */
export type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;

/** `version` is undefined under a contract without versions. */
export type CheckResult<Value> =
  | { ok: true; value: Value; version: number | undefined }
  | { ok: false; error: InvalidMessageError };

const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body costs less than asking whether to. */
const ALWAYS_COPIED = 1024;
/**
 * WebAssembly memory never shrinks, so an instance that has refused a larger value is replaced. A
 * body is copied in only if it is within the limit, and then needs no more room than a good one.
 */
const MAX_REFUSED_BYTES = 1024 * 1024;

/**
 * Checks a value against a contract and returns its canonical JSON.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export function encodeForPublish(value: WeeklyDigest): Buffer;
export function encodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): Buffer;
export function encodeForPublish(value: unknown, contract: Contract = weeklyDigest): Buffer {
  return unwrap(tryEncodeForPublish(value, contract));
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
export function decodeForConsume(body: MessageBody, contract: Contract = weeklyDigest): unknown {
  return unwrap(decode(body, contract, true));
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
export function checkValue(value: unknown, contract: Contract = weeklyDigest): unknown {
  if (value === undefined) return decodeForConsume(value, contract);
  const binding = bindingOf(contract);
  const { conversion } = binding;
  if (conversion === undefined) return unwrap(consumeValue(value, binding));
  return unwrap(conversion.receive(conversion.check(value, consumeValue)));
}

/** As `encodeForPublish`, but returns a refusal. A wrong call still throws. */
export function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
export function tryEncodeForPublish<Input>(
  value: NoInfer<Input>,
  contract: Contract<unknown, string, Input>,
): CheckResult<Buffer>;
export function tryEncodeForPublish(
  value: unknown,
  contract: Contract = weeklyDigest,
): CheckResult<Buffer> {
  const binding = bindingOf(contract);
  return binding.conversion === undefined
    ? publish(value, binding)
    : binding.conversion.publish(value, publish, consumeBody);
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
export function tryDecodeForConsume(
  body: MessageBody,
  contract: Contract = weeklyDigest,
): CheckResult<unknown> {
  return decode(body, contract, false);
}

function decode(body: MessageBody, contract: Contract, withStack: boolean): CheckResult<unknown> {
  const binding = bindingOf(contract);
  const result = consumeBody(body, binding, withStack);
  return binding.conversion === undefined ? result : binding.conversion.receive(result);
}

function unwrap<Value>(result: CheckResult<Value>): Value {
  if (result.ok) return result.value;
  throw result.error;
}

function toBytes(body: unknown): Uint8Array {
  const bytes = viewOf(body);
  if (bytes) return bytes;
  const cure = 'If the queue has parsed the JSON already, call checkValue.';
  throw new TypeError(
    `The body must be a Uint8Array, an ArrayBuffer or a string, not ${tagOf(body)}. ${cure}`,
  );
}

/** Decode without the contract's conversion: the message as it was sent. */
export function consumeBody(
  body: MessageBody,
  binding: Binding,
  withStack = true,
): CheckResult<unknown> {
  const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
  const length = typeof source === 'string' ? utf8Length(source) : source.length;
  const core = coreFor(binding);
  try {
    // Rust checks the size in any case. Asking first keeps a huge body from being copied.
    if (length > ALWAYS_COPIED && core.raw.admit(binding.slot, length) === REFUSED) {
      return refusal(core, 'body', withStack);
    }
    core.memory.writeBody(source, length);
    const version = core.consume(binding.slot, length);
    if (version === REFUSED) return refusal(core, 'body', withStack);
    return accepted(core.builder.build(), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

/** Reads the whole value first, and only then enters the module. So does `publish`. */
function consumeValue(value: unknown, binding: Binding): CheckResult<unknown> {
  const flat = new FlatValue(value);
  const core = coreFor(binding);
  try {
    const length = flat.writeTo(core, binding.slot)
      ? core.raw.value_to_body(binding.slot)
      : REFUSED;
    const version = length === REFUSED ? REFUSED : core.consume(binding.slot, length);
    if (version === REFUSED) return valueRefusal(core, flat);
    return accepted(core.builder.build(), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

function publish(value: unknown, binding: Binding): CheckResult<Buffer> {
  const flat = new FlatValue(value);
  const core = coreFor(binding);
  try {
    const version = flat.writeTo(core, binding.slot) ? core.publish(binding.slot) : REFUSED;
    if (version === REFUSED) return valueRefusal(core, flat);
    return accepted(core.memory.copyOutput(), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

function accepted<Value>(value: Value, version: number): CheckResult<Value> {
  return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}

function refusal(core: Core, source: 'body' | 'value', withStack = true): CheckResult<never> {
  const { explanation, details } = readRejection(core.memory, source);
  const error = withStack ? new InvalidMessageError(explanation) : withoutStack(explanation);
  setIssueDetails(error, details);
  return { ok: false, error };
}

/** A string that was too long to be written has taken room too. */
function valueRefusal(core: Core, flat: FlatValue): CheckResult<never> {
  const result = refusal(core, 'value');
  if (Math.max(flat.size, core.memory.messageLength) > MAX_REFUSED_BYTES) discardCore();
  return result;
}

function withoutStack(explanation: Explanation): InvalidMessageError {
  const limit = Error.stackTraceLimit;
  // Assigning would throw where Error is frozen.
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return new InvalidMessageError(explanation);
  } finally {
    Reflect.set(Error, 'stackTraceLimit', limit);
  }
}
