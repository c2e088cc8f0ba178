// Wrappers around the calls that check a message in Rust. They never run a contract's own code.

import { viewOf } from '../body.js';
import type { InvalidMessageError } from '../errors.js';
import { tagOf } from '../plain-data.js';
import { type Binding, type Core, coreFor, discardCore } from '../wasm/core.js';
import { utf8Length } from '../wasm/text.js';
import { FlatValue } from './flatten-value.js';
import { readError } from './read-error.js';

/** A message as a queue's client hands it over. A string is measured as UTF-8. */
export type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;

/**
 * The result of a check that does not throw: the value and the message's version, or the error.
 * `version` is undefined if the contract has no versions.
 */
export type CheckResult<Value> =
  | { ok: true; value: Value; version: number | undefined }
  | { ok: false; error: InvalidMessageError };

export type Path = (string | number)[];

/** A Date or a bigint that was written as a string, where the schema declares no such type. */
export type Stray = [type: 'date' | 'bigint', path: Path];

const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body into WebAssembly costs less than checking its size first. */
const ALWAYS_COPIED = 1024;
/**
 * The most bytes that UTF-8 needs for one UTF-16 unit. A short string is given this much room,
 * which saves measuring it first.
 */
const BYTES_PER_UNIT = 3;
/**
 * WebAssembly memory never shrinks, so the instance is replaced after it refuses a value larger
 * than this. Bodies need no such rule: a large body is copied in only if it is within the
 * contract's limit.
 */
const MAX_REFUSED_BYTES = 1024 * 1024;

/** Decodes a body. With `asJob`, Rust also leaves in memory the texts that identity.ts reads. */
export function consumeBody(
  body: MessageBody,
  binding: Binding,
  withStack = true,
  asJob = false,
): CheckResult<unknown> {
  const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
  const core = coreFor(binding);
  try {
    const { slot } = binding;
    const isLong = source.length > ALWAYS_COPIED;
    const size = isLong && typeof source === 'string' ? utf8Length(source) : source.length;
    // Rust checks the size in any case. Checking it first avoids copying a huge body.
    let version = isLong ? core.raw.admit(slot, size) : UNVERSIONED;
    if (version !== REFUSED) {
      const length = core.memory.writeBody(source, isLong ? size : BYTES_PER_UNIT * size);
      version = asJob ? core.consumeJob(slot, length) : core.consume(slot, length);
    }
    if (version === REFUSED) return { ok: false, error: readError(core.memory, 'body', withStack) };
    return accepted(core.builder.build(), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

/**
 * Checks a value that is already parsed. Like `publishValue`, it reads the whole value before it
 * enters WebAssembly, so that no getter runs in the middle of a call.
 */
export function consumeValue(value: unknown, binding: Binding): CheckResult<unknown> {
  const flat = new FlatValue(value, binding, []);
  const core = coreFor(binding);
  try {
    const { slot } = binding;
    if (!flat.writeTo(core, slot)) return valueRefusal(core, flat);
    const unchanged = core.acceptUnchanged(slot);
    const copy = unchanged === REFUSED ? undefined : flat.copy();
    core.builder.hasReservedKey = false;
    if (copy !== undefined) return accepted(copy, unchanged);
    const version = core.raw.consume_value(slot);
    if (version === REFUSED) return valueRefusal(core, flat);
    return accepted(core.builder.build(), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

/**
 * Encodes a value. `whileInMemory` is called while Rust still holds the value, whether the value
 * was accepted or refused.
 */
export function publishValue<Body>(
  value: unknown,
  binding: Binding,
  readBody: ReadBody<Body>,
  whileInMemory?: (core: Core, isAccepted: boolean) => void,
): CheckResult<Body> {
  const flat = new FlatValue(value, binding);
  const core = coreFor(binding);
  try {
    const version = flat.writeTo(core, binding.slot) ? core.publish(binding.slot) : REFUSED;
    whileInMemory?.(core, version !== REFUSED);
    if (version === REFUSED) return valueRefusal(core, flat);
    return accepted(readBody(core), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

/** Takes the encoded message out of the core's memory. */
export type ReadBody<Body> = (core: Core) => Body;

export const asBytes = ({ memory }: Core): Buffer => memory.copyOutput();

export const asText = ({ memory, widenOutput }: Core): string => memory.readOutput(widenOutput());

/** Returns the strays of the value that has just been accepted, or undefined if it has none. */
export function takeStrays(binding: Binding): Stray[] | undefined {
  const { api, memory } = coreFor(binding);
  return memory.strayCount === 0 ? undefined : api.take_strays();
}

function toBytes(body: unknown): Uint8Array {
  const bytes = viewOf(body);
  if (bytes) return bytes;
  const advice = 'If the queue has parsed the JSON already, call checkValue.';
  throw new TypeError(
    `The body must be a Uint8Array, an ArrayBuffer or a string, not ${tagOf(body)}. ${advice}`,
  );
}

function accepted<Value>(value: Value, version: number): CheckResult<Value> {
  return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}

/**
 * Reads the error for a refused value, and discards the instance if the value was large. Both sizes
 * are tested, because a string that was too long to be written has still taken up memory.
 */
function valueRefusal(core: Core, flat: FlatValue): CheckResult<never> {
  const error = readError(core.memory, 'value');
  if (Math.max(flat.size, core.memory.messageLength) > MAX_REFUSED_BYTES) discardCore();
  return { ok: false, error };
}
