import { StoreError } from '../errors.js';
import {
  type OutgoingMessage,
  sizeFor,
  type Transport,
  TransportError,
} from '../transport/transport.js';
import { ownersOf } from './keys.js';
import type { Offloader } from './offloads.js';

/**
 * Wraps a transport, so that it sends a pointer in place of each message that is too large for it.
 */
export function offloading(
  transport: Transport,
  offloader: Offloader,
  usualOwners: readonly string[] = [],
): Transport {
  let maxBytes = Infinity;
  /** Remembers each message's pointer, so that a retry does not store the message again. */
  const pointers = new WeakMap<OutgoingMessage, Buffer>();

  async function offloadIfTooLarge(given: OutgoingMessage): Promise<OutgoingMessage> {
    const { subject, subjectHashes, ...message } = given;
    const { body, delayMs = 0, deduplicationId, publishedAt } = message;
    const fits = body.length <= offloader.thresholdBytes && sizeFor(transport, message) <= maxBytes;
    // A redriven message may be a pointer already, and is then sent as it is.
    if (fits || offloader.addressIn(body)) return message;
    const owners = (subject ?? subjectHashes) === undefined ? usualOwners : ownersOf(given);
    // A relay reads its message anew for each attempt, so these two must name the object.
    const id = publishedAt === undefined ? undefined : `${deduplicationId} ${publishedAt}`;
    const pointer =
      pointers.get(given) ??
      (await offloader.put(body, owners, delayMs, id).catch(throwAsTransportError));
    pointers.set(given, pointer);
    return { ...message, body: pointer, offloadedBytes: body.length };
  }

  const { system, destination, server } = transport;
  const sendBatch = transport.sendBatch?.bind(transport);
  return {
    ...{ system, destination, server },
    async limits() {
      const limits = (await transport.limits?.()) ?? {};
      maxBytes = limits.maxBytes ?? Infinity;
      return limits;
    },
    // A large message counts as the broker's maximum. If only its pointer's few bytes counted, one
    // batch could hold any number of large messages.
    sizeOf: (message) => Math.min(sizeFor(transport, message), maxBytes),
    send: async (message) => transport.send(await offloadIfTooLarge(message)),
    ...(sendBatch && {
      sendBatch: async (all) => sendBatch(await Promise.all(all.map(offloadIfTooLarge))),
    }),
  };
}

function throwAsTransportError(cause: unknown): never {
  if (cause instanceof TransportError) throw cause;
  const place = cause instanceof StoreError ? 'the store' : 'its bucket';
  const text = `The message was not sent, since ${place} did not take it. This error's cause says why.`;
  throw new TransportError('BROKER_UNAVAILABLE', text, { cause });
}
