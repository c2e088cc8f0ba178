// The checks that Rust makes, each around one call into it. They know nothing of a contract's code.

import { viewOf } from '../body.js';
import type { InvalidMessageError } from '../errors.js';
import { tagOf } from '../plain-data.js';
import { type Binding, type Core, coreFor, discardCore } from '../wasm/core.js';
import { utf8Length } from '../wasm/text.js';
import { FlatValue } from './flatten-value.js';
import { readError } from './read-error.js';

/** A message as a queue's client hands it over. A string is measured as UTF-8. */
export type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;

/** `version` is undefined under a contract without versions. */
export type CheckResult<Value> =
  | { ok: true; value: Value; version: number | undefined }
  | { ok: false; error: InvalidMessageError };

export type Path = (string | number)[];

/** A Date or a bigint that was written as a string, where the schema declares no such type. */
export type Stray = [type: 'date' | 'bigint', path: Path];

const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body costs less than asking whether to. */
const ALWAYS_COPIED = 1024;
/** The most that UTF-8 takes. A short string is written into this much room, without being measured first. */
const BYTES_PER_UNIT = 3;
/**
 * WebAssembly memory never shrinks, so an instance that has refused a larger value is replaced. A
 * body is copied in only if it is within the limit, and then needs no more room than a good one.
 */
const MAX_REFUSED_BYTES = 1024 * 1024;

/** With `asJob`, the module also leaves the texts that say which job the message is. */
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
    // Rust checks the size in any case. Asking first keeps a huge body from being copied.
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

/** Reads the whole value first, and only then enters the module. So does `publishValue`. */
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

/** `whileAtHand` is called while the module still has the value, whatever its verdict. */
export function publishValue<Body>(
  value: unknown,
  binding: Binding,
  readBody: (core: Core) => Body,
  whileAtHand?: (core: Core, isAccepted: boolean) => void,
): CheckResult<Body> {
  const flat = new FlatValue(value, binding);
  const core = coreFor(binding);
  try {
    const version = flat.writeTo(core, binding.slot) ? core.publish(binding.slot) : REFUSED;
    whileAtHand?.(core, version !== REFUSED);
    if (version === REFUSED) return valueRefusal(core, flat);
    return accepted(readBody(core), version);
  } catch (error) {
    discardCore();
    throw error;
  }
}

export const asBytes = ({ memory }: Core): Buffer => memory.copyOutput();

export const asText = ({ memory, widenOutput }: Core): string => memory.readOutput(widenOutput());

/** Those of the value that has just been accepted, if it has any. */
export function takeStrays(binding: Binding): Stray[] | undefined {
  const { api, memory } = coreFor(binding);
  return memory.strayCount === 0 ? undefined : api.take_strays();
}

function toBytes(body: unknown): Uint8Array {
  const bytes = viewOf(body);
  if (bytes) return bytes;
  const cure = 'If the queue has parsed the JSON already, call checkValue.';
  throw new TypeError(
    `The body must be a Uint8Array, an ArrayBuffer or a string, not ${tagOf(body)}. ${cure}`,
  );
}

function accepted<Value>(value: Value, version: number): CheckResult<Value> {
  return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}

/** A string that was too long to be written has taken room too. */
function valueRefusal(core: Core, flat: FlatValue): CheckResult<never> {
  const error = readError(core.memory, 'value');
  if (Math.max(flat.size, core.memory.messageLength) > MAX_REFUSED_BYTES) discardCore();
  return { ok: false, error };
}
