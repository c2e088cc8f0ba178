import { refuseUnknown } from '../options.js';
import { bytesOf } from './body.js';
import { decodeForConsume, type MessageBody } from './codec/calls.js';
import { anyEnvelope } from './contract/built-in.js';
import { bindingOf } from './contract/contract.js';
import { InvalidMessageError, setIssueDetails } from './errors.js';
import { withCore } from './wasm/core.js';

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

/** What the module says of an envelope. The message's own bytes are its output. */
interface Opened {
  type?: string | null;
  id?: string | null;
  isNotJson?: true;
  fault?: [path: string, what: string];
}

const NAMES: readonly unknown[] = ['sns', 'eventbridge', 'cloudevents', 'nestjs'];

/**
 * Takes a message out of its envelope.
 * @throws {InvalidMessageError} if the envelope is broken, or larger than 16 MiB.
 */
export function unwrapEnvelope(body: MessageBody, envelope: Envelope): UnwrappedMessage {
  const layers = checkEnvelope(envelope);
  const bytes = bytesOf(body);
  if (!bytes) throw new TypeError('The body must be a Uint8Array, an ArrayBuffer or a string.');
  return layers.reduce(open, { body: bytes, type: undefined, id: undefined });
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

function open(outer: UnwrappedMessage, layer: Layer): UnwrappedMessage {
  // The scanner has the words for a body that is too large or no JSON, and throws them.
  const refuseAsJson = () => decodeForConsume(outer.body, anyEnvelope);
  if (outer.body.length > anyEnvelope.maxBytes) refuseAsJson();
  const { type, id, isNotJson, fault, body } = withCore(bindingOf(anyEnvelope), (core) => {
    const opened: Opened = core.api.open_envelope(layer, outer.body);
    const isOpen = !opened.isNotJson && !opened.fault;
    return { ...opened, body: isOpen ? core.memory.copyOutput() : undefined };
  });
  if (isNotJson) refuseAsJson();
  if (!body) throw invalid(layer, ...(fault ?? []));
  return { body, type: type ?? outer.type, id: id ?? outer.id };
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
