import { viewOf } from './body.js';
import { decodeForConsume, type MessageBody } from './codec/calls.js';
import { readError } from './codec/read-error.js';
import { anyEnvelope } from './contract/built-in.js';
import { bindingOf } from './contract/contract.js';
import { coreFor, withCore } from './wasm/core.js';
import { utf8Length } from './wasm/text.js';

/**
 * One layer of an envelope: a well-known format, a byte encoding, or JSON Pointers to its parts.
 */
type Layer =
  | 'sns'
  | 'eventbridge'
  | 'cloudevents'
  | 'nestjs'
  | 'pubsub'
  | 'celery'
  | 'base64'
  | 'gzip'
  | { readonly payload: string; readonly type?: string; readonly id?: string };

/** The wrapping that a message arrives in, such as `'sns'`. List several layers outermost first. */
export type Envelope = Layer | readonly Layer[];

/** The result of `unwrapEnvelope`. */
export interface UnwrappedMessage {
  /** The inner message's own bytes, not yet checked. */
  body: Buffer;
  /** The job's type, from the innermost layer that has one. */
  type: string | undefined;
  /** The message's id, from the innermost layer that has one. */
  id: string | undefined;
}

/** The most envelope definitions that are cached. Beyond this number, the cache is cleared. */
const MAX_DEFINED = 256;

/**
 * Takes a message out of its envelope. The message itself is not checked.
 * @throws {InvalidMessageError} if the envelope is malformed, or is larger than 16 MiB before or
 * after unpacking.
 */
export function unwrapEnvelope(body: MessageBody, envelope: Envelope): UnwrappedMessage {
  const { body: inner, type, id } = openLayers(body, envelope);
  return { body: inner, type, id };
}

/** Like `unwrapEnvelope`, and also returns the sender that chose the id, if a layer names one. */
export function openLayers(
  body: MessageBody,
  envelope: Envelope,
): UnwrappedMessage & { sender: string | undefined } {
  const slot = slotOf(envelope);
  const source = typeof body === 'string' || body instanceof Uint8Array ? body : viewOf(body);
  if (source === undefined)
    throw new TypeError('The body must be a Uint8Array, an ArrayBuffer or a string.');
  const length = typeof source === 'string' ? utf8Length(source) : source.length;
  // Decoding throws MESSAGE_TOO_LARGE here, before a huge body is copied into WebAssembly.
  if (length > anyEnvelope.maxBytes) decodeForConsume(source, anyEnvelope);
  const opened = withCore(bindingOf(anyEnvelope), ({ raw, memory }) => {
    if (!raw.open_envelope(slot, memory.writeBody(source, length)))
      return readError(memory, 'body');
    const inner = memory.copyOutput();
    const [type, id, sender] = memory.labels();
    return { body: inner, type, id, sender };
  });
  if ('body' in opened) return opened;
  throw opened;
}

/**
 * Returns the envelope's layers, or throws a TypeError if the envelope's description is invalid.
 */
export function checkEnvelope(envelope: Envelope): Layer[] {
  slotOf(envelope);
  return [envelope].flat() as Layer[];
}

/** JSON.stringify would drop a function and so hide the mistake. Rust refuses the null instead. */
const functionsAsNull = (_: string, value: unknown) => (typeof value === 'function' ? null : value);

function slotOf(envelope: Envelope): number {
  const layer = Array.isArray(envelope) && envelope.length === 1 ? envelope[0] : envelope;
  const name =
    typeof layer === 'string' ? layer : JSON.stringify(envelope ?? null, functionsAsNull);
  const known = coreFor(bindingOf(anyEnvelope)).envelopes.get(name);
  if (known !== undefined) return known;
  const slot = withCore(bindingOf(anyEnvelope), ({ api, envelopes }) => {
    if (envelopes.size === MAX_DEFINED) envelopes.clear();
    const description = typeof layer === 'string' ? JSON.stringify(layer) : name;
    const mistake = api.define_envelope(envelopes.size, description);
    return mistake ?? envelopes.set(name, envelopes.size).size - 1;
  });
  if (typeof slot === 'string') throw new TypeError(slot);
  return slot;
}
