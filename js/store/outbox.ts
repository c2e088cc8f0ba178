// A transport whose messages wait in the store, so that they commit with the caller's own rows.

import type { Clock } from '../clock.js';
import { checkName, refuseUnknown } from '../options.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../transport/transport.js';
import { ownersOf } from './keys.js';
import { type Offload, offloaderOf } from './offloads.js';
import type { JobRecords, OutboxEntry, OutboxRecords, Transaction } from './records.js';
import { type RelayOptions, type RunningRelay, startRelay } from './relay.js';
import { toStored } from './results.js';

/** The options of `store.outbox`. */
export interface OutboxOptions<Native extends object = object> {
  /**
   * The outbox's name. Use one name for each queue. Its backlog and dead letters are shown under
   * it.
   */
  readonly name: string;
  /** The transport through which a relay sends the messages. Publishing never calls it. */
  readonly transport: Transport<Native>;
  /**
   * Where a relay stores a message that is too large for the broker. Default: such a message
   * becomes a dead letter.
   */
  readonly offload?: Offload | undefined;
}

/**
 * A transport that writes messages to your database, so that they commit with your own rows. A
 * relay then sends them to the broker.
 */
export interface Outbox<Native extends object = object> extends Transport<Native> {
  /**
   * Starts a relay, which sends committed messages until it is stopped. Any number may run at once.
   */
  relay(options?: RelayOptions): Promise<RunningRelay>;
}

/**
 * The most bytes that one statement writes or one relay holds, unless a single message is larger.
 */
const BATCH_BYTES = 4 * 1024 * 1024;

export function createOutbox<Native extends object>(
  { records, jobs, clock }: { records: OutboxRecords | undefined; jobs: JobRecords; clock: Clock },
  { name, transport, offload, ...rest }: OutboxOptions<Native>,
): Outbox<Native> {
  if (!records) {
    throw new TypeError('An outbox needs a store in your database, such as postgresStore.');
  }
  refuseUnknown(rest, 'outbox');
  checkName(name, 'name');
  if (typeof transport?.send !== 'function') throw new TypeError('An outbox needs a transport.');
  const offloader = offloaderOf(offload);

  const transportWritingIn = (transaction?: Transaction): Transport<Native> => {
    async function sendBatch(messages: readonly OutgoingMessage[]): Promise<Receipt[]> {
      await records?.add(name, messages.map(entryOf), transaction);
      // The receipts have no message id, because the broker has not seen the messages yet.
      return messages.map(() => ({}));
    }
    return {
      send: async (message) => (await sendBatch([message]))[0],
      sendBatch,
      limits: () => ({ maxBatchBytes: BATCH_BYTES, maxDelayMs: Infinity }),
      system: transport.system,
      destination: transport.destination,
    };
  };
  return {
    ...transportWritingIn(),
    inTransaction: transportWritingIn,
    ...{ '~offloader': offloader },
    relay: (options) =>
      startRelay(
        { records, jobs, name, transport, offloader, clock, batchBytes: BATCH_BYTES },
        options,
      ),
  };
}

function entryOf(message: OutgoingMessage): OutboxEntry {
  const { body, delayMs = 0, subject, subjectHashes, ...rest } = message;
  const present = Object.entries(rest).filter(([, value]) => value !== undefined);
  try {
    const envelope = toStored(Object.fromEntries(present), { isExact: true }) as Buffer;
    return { body, delayMs, envelope, subjectHashes: ownersOf(message) };
  } catch (cause) {
    const text = 'An outbox can keep only plain data as `native` options.';
    throw new TransportError('BROKER_REJECTED', text, { cause });
  }
}
