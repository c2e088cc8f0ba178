import { refuseUnknown } from '../options.js';
import { bytesOf, viewOf } from './body.js';
import { decodeForConsume, type MessageBody } from './codec/calls.js';
import { anyEnvelope } from './contract/built-in.js';
import { bindingOf } from './contract/contract.js';
import { InvalidMessageError, setIssueDetails } from './errors.js';
import { type Core, withCore } from './wasm/core.js';
import { utf8Length } from './wasm/text.js';

/** One wrapping: a well-known one, or JSON Pointers to its parts. */
type Layer =
  | 'sns'
  | 'eventbridge'
  | 'cloudevents'
  | 'nestjs'
  | { readonly payload: string; readonly type?: string; readonly id?: string };

/** What a message arrives in. A list begins with the outermost. */
export type Envelope = Layer | readonly Layer[];

export interface UnwrappedMessage {
  /** The inner message's own bytes, not yet checked. */
  body: Buffer;
  /** From the innermost envelope that has one. */
  type: string | undefined;
  id: string | undefined;
}

/** A program that describes more different envelopes than this has them defined again. */
const MAX_DEFINED = 256;
const NAMES: readonly unknown[] = ['sns', 'eventbridge', 'cloudevents', 'nestjs'];

/**
 * Takes a message out of its envelope.
 * @throws {InvalidMessageError} if the envelope is broken, or larger than 16 MiB.
 */
export function unwrapEnvelope(body: MessageBody, envelope: Envelope): UnwrappedMessage {
  const layers = NAMES.includes(envelope) ? [envelope as Layer] : checkEnvelope(envelope);
  const source = typeof body === 'string' || body instanceof Uint8Array ? body : viewOf(body);
  if (source === undefined)
    throw new TypeError('The body must be a Uint8Array, an ArrayBuffer or a string.');
  let opened: UnwrappedMessage | undefined;
  for (const layer of layers) opened = open(opened?.body ?? source, layer, opened);
  return opened ?? { body: bytesOf(source), type: undefined, id: undefined };
}

/** Returns its layers, or throws a TypeError. */
export function checkEnvelope(envelope: Envelope): Layer[] {
  const layers = [envelope].flat() as Layer[];
  for (const layer of layers.filter((layer) => !NAMES.includes(layer))) {
    if (typeof layer !== 'object' || layer?.payload === undefined) {
      throw new TypeError(
        `envelope must be one of '${NAMES.join("', '")}', { payload, type?, id? }, or a list of these.`,
      );
    }
    const { payload, type, id, ...rest } = layer;
    refuseUnknown(rest, 'envelope');
    for (const [name, pointer] of Object.entries({ payload, type, id })) {
      if (pointer === undefined || (pointer === '' && name === 'payload')) continue;
      if (typeof pointer !== 'string' || !pointer.startsWith('/') || !pointer.isWellFormed()) {
        throw new TypeError(`envelope.${name} must be a JSON Pointer, such as '/data'.`);
      }
    }
  }
  return layers;
}

function open(body: Uint8Array | string, layer: Layer, outer: UnwrappedMessage | undefined) {
  // The scanner has the words for a body that is too large or no JSON, and throws them.
  const refuseAsJson = () => decodeForConsume(body, anyEnvelope);
  const length = typeof body === 'string' ? utf8Length(body) : body.length;
  if (length > anyEnvelope.maxBytes) refuseAsJson();
  let fault: [path: string, what: string] | undefined;
  const opened = withCore(bindingOf(anyEnvelope), (core): UnwrappedMessage | undefined => {
    const { api, raw, memory } = core;
    const slot = slotOf(layer, core);
    if (!raw.open_envelope(slot, memory.writeBody(body, length))) {
      fault = api.envelope_fault(slot);
      return undefined;
    }
    const inner = memory.copyOutput();
    const [type = outer?.type, id = outer?.id] = memory.labels();
    return { body: inner, type, id };
  });
  if (opened) return opened;
  if (!fault) refuseAsJson();
  throw invalid(layer, ...(fault ?? []));
}

function slotOf(layer: Layer, { api, envelopes }: Core): number {
  const name = typeof layer === 'string' ? layer : JSON.stringify(layer);
  const known = envelopes.get(name);
  if (known !== undefined) return known;
  if (envelopes.size === MAX_DEFINED) envelopes.clear();
  const slot = envelopes.size;
  api.define_envelope(slot, JSON.stringify(layer));
  envelopes.set(name, slot);
  return slot;
}

function invalid(layer: Layer, path = '', message = 'cannot be read'): InvalidMessageError {
  const name = typeof layer === 'string' ? `${layer} envelope` : 'envelope';
  const error = new InvalidMessageError({
    code: 'INVALID_ENVELOPE',
    message: `${name}: ${path || 'the message'} ${message}`,
    issues: [{ path, keyword: 'envelope', message }],
    hint: 'The message may have come without this envelope, or in another one.',
  });
  // The path is the envelope's own pointer, and holds nothing of the message.
  setIssueDetails(error, [{ maskedPath: path }]);
  return error;
}
