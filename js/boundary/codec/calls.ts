// The two calls and their variants: JavaScript values in and out, around one call into Rust.

import { type WeeklyDigest, weeklyDigest } from '../contract/built-in.js';
import { bindingOf } from '../contract/contract.js';
import type { Contract } from '../contract/contract-types.js';
import { type InvalidMessageError, toError } from '../errors.js';
import { tagOf } from '../plain-data.js';
import { type Binding, type Core, coreFor, discardCore } from '../wasm/core.js';
import type { Memory } from '../wasm/memory.js';
import { ValueBuilder } from './build-value.js';
import { Views } from './views.js';
import { JsonWriter } from './write-json.js';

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
const NO_BYTES = new Uint8Array(0);
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Checks a value against a contract and returns its canonical JSON.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse it.
 */
export function encodeForPublish(value: WeeklyDigest): Buffer;
export function encodeForPublish<Message>(
  value: NoInfer<Message>,
  contract: Contract<Message>,
): Buffer;
export function encodeForPublish(value: unknown, contract: Contract = weeklyDigest): Buffer {
  return unwrap(tryEncodeForPublish(value, contract));
}

/**
 * Checks a received body against a contract and returns its value.
 * @throws {InvalidMessageError} if it breaks the contract, which no retry will change.
 */
export function decodeForConsume(body: MessageBody): WeeklyDigest;
export function decodeForConsume<Message>(body: MessageBody, contract: Contract<Message>): Message;
export function decodeForConsume(body: MessageBody, contract: Contract = weeklyDigest): unknown {
  return unwrap(tryDecodeForConsume(body, contract));
}

/**
 * Applies decode's checks to a value that the queue has parsed already, and returns a copy of it.
 * @throws {InvalidMessageError} if it breaks the contract.
 */
export function checkValue(value: unknown): WeeklyDigest;
export function checkValue<Message>(value: unknown, contract: Contract<Message>): Message;
export function checkValue(value: unknown, contract: Contract = weeklyDigest): unknown {
  if (value === undefined) return decodeForConsume(value, contract);
  return unwrap(throughText(value, bindingOf(contract), consume));
}

/** As `encodeForPublish`, but returns a refusal. A wrong call still throws. */
export function tryEncodeForPublish(value: WeeklyDigest): CheckResult<Buffer>;
export function tryEncodeForPublish<Message>(
  value: NoInfer<Message>,
  contract: Contract<Message>,
): CheckResult<Buffer>;
export function tryEncodeForPublish(
  value: unknown,
  contract: Contract = weeklyDigest,
): CheckResult<Buffer> {
  return throughText(value, bindingOf(contract), publish);
}

/** As `decodeForConsume`, but returns a refusal. A wrong call still throws. */
export function tryDecodeForConsume(body: MessageBody): CheckResult<WeeklyDigest>;
export function tryDecodeForConsume<Message>(
  body: MessageBody,
  contract: Contract<Message>,
): CheckResult<Message>;
export function tryDecodeForConsume(
  body: MessageBody,
  contract: Contract = weeklyDigest,
): CheckResult<unknown> {
  const binding = bindingOf(contract);
  const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
  const length = typeof source === 'string' ? Buffer.byteLength(source) : source.length;
  const core = coreFor(binding);
  const { slot } = binding;
  try {
    const { memory } = core;
    // Rust checks the size in any case. Asking first keeps a huge body from being copied.
    if (length > ALWAYS_COPIED && core.raw.admit(slot, length) === REFUSED) {
      return refusal(core, 'body');
    }
    memory.makeRoom(length);
    if (typeof source === 'string') writeString(memory, source, length);
    else memory.bytes.set(source, memory.input);
    return consume(core, slot, length, 'body');
  } catch (error) {
    discardCore();
    throw error;
  }
}

function unwrap<Value>(result: CheckResult<Value>): Value {
  if (result.ok) return result.value;
  throw result.error;
}

/** Goes by the built-in tag, because under Jest or `vm` the classes are another realm's. */
function toBytes(body: unknown): Uint8Array {
  if (body === null || body === undefined) return NO_BYTES;
  const tag = tagOf(body);
  if (tag === 'Uint8Array' && ArrayBuffer.isView(body)) return body as Uint8Array;
  if (tag.endsWith('ArrayBuffer')) return new Uint8Array(body as ArrayBuffer);
  const cure = 'If the queue has parsed the JSON already, call checkValue.';
  throw new TypeError(
    `The body must be a Uint8Array, an ArrayBuffer or a string, not ${tag}. ${cure}`,
  );
}

function writeString({ bytes, input }: Memory, body: string, length: number): void {
  bytes.write(body, input, length);
  if (length === body.length || body.isWellFormed()) return;
  // Node has written U+FFFD for the lone surrogate. These bytes are one, for Rust to refuse.
  const offset = Buffer.byteLength(body.slice(0, body.search(LONE_SURROGATE)));
  bytes.set([0xed, 0xa0, 0x80], input + offset);
}

/** Taken while in use, since a getter may itself call encode. */
let idleWriter: JsonWriter | undefined;
const written = new Views();

/** Reads the whole value first, and only then enters the module. */
function throughText<Value>(
  value: unknown,
  binding: Binding,
  check: (core: Core, slot: number, length: number, source: 'value') => CheckResult<Value>,
): CheckResult<Value> {
  const writer = idleWriter ?? new JsonWriter();
  idleWriter = undefined;
  const outcome = writer.write(value);
  if (writer.worthKeeping) idleWriter = writer;

  const length = typeof outcome === 'number' ? outcome : outcome.length;
  const core = coreFor(binding);
  try {
    core.memory.makeRoom(length);
    core.memory.bytes.set(written.of(writer.bytes, 0, length), core.memory.input);
    if (typeof outcome === 'number') return check(core, binding.slot, length, 'value');
    core.api.refuse_unfinished(binding.slot, length, outcome.unsupported, outcome.unwritten);
    const result = refusal(core, 'value');
    // WebAssembly memory never shrinks, and a runaway value has just made it large.
    if (!writer.worthKeeping) discardCore();
    return result;
  } catch (error) {
    discardCore();
    throw error;
  }
}

function publish(core: Core, slot: number, length: number): CheckResult<Buffer> {
  const version = core.raw.publish(slot, length);
  if (version === REFUSED) return refusal(core, 'value');
  const { memory } = core;
  memory.refresh();
  const size = memory.result(1);
  const value = Buffer.allocUnsafe(size);
  value.set(core.output.of(memory.bytes, memory.result(0), size));
  return accepted(value, version);
}

function consume(
  core: Core,
  slot: number,
  length: number,
  source: 'body' | 'value',
): CheckResult<unknown> {
  const version = core.raw.consume(slot, length);
  if (version === REFUSED) return refusal(core, source);
  core.memory.refresh();
  return accepted(new ValueBuilder(core.memory, core.constructors, length).read(), version);
}

function accepted<Value>(value: Value, version: number): CheckResult<Value> {
  return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}

function refusal(core: Core, source: 'body' | 'value'): CheckResult<never> {
  return { ok: false, error: toError(core.api.take_rejection(), source) };
}
