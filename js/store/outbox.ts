// A transport whose messages wait in the store, so that they commit with the caller's own rows.

import type { Clock } from '../clock.js';
import { checkName, refuseUnknown } from '../options.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../transport/transport.js';
import { subjectHash } from './keys.js';
import { type Offload, offloaderOf } from './offloads.js';
import type { JobRecords, OutboxEntry, OutboxRecords, Transaction } from './records.js';
import { type RelayOptions, type RunningRelay, startRelay } from './relay.js';
import { toStored } from './results.js';

export interface OutboxOptions<Native extends object = object> {
  /** One name for each queue. Its backlog and its dead letters are shown under it. */
  readonly name: string;
  /** Where a relay sends the messages. Publishing never calls it. */
  readonly transport: Transport<Native>;
  /** Where a relay stores each message that is too large for the broker. Default: it becomes a dead letter. */
  readonly offload?: Offload | undefined;
}

export interface Outbox<Native extends object = object> extends Transport<Native> {
  /** Sends what has been committed, until it is stopped. Any number may run side by side. */
  relay(options?: RelayOptions): Promise<RunningRelay>;
}

/** What one statement writes, or one relay holds, unless a single message is larger. */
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

  const writingIn = (transaction?: Transaction): Transport<Native> => {
    async function sendBatch(messages: readonly OutgoingMessage[]): Promise<Receipt[]> {
      await records?.add(name, messages.map(entryOf), transaction);
      // The broker gives the id, and has not seen the message yet.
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
    ...writingIn(),
    inTransaction: writingIn,
    ...{ '~offloader': offloader },
    relay: (options) =>
      startRelay(
        { records, jobs, name, transport, offloader, clock, batchBytes: BATCH_BYTES },
        options,
      ),
  };
}

function entryOf({ body, delayMs = 0, subject, ...rest }: OutgoingMessage): OutboxEntry {
  const present = Object.entries(rest).filter(([, value]) => value !== undefined);
  try {
    const envelope = toStored(Object.fromEntries(present), { isExact: true }) as Buffer;
    const hash = subject === undefined ? undefined : subjectHash(subject);
    return { body, delayMs, envelope, subjectHash: hash };
  } catch (cause) {
    const text = 'An outbox can keep only plain data as `native` options.';
    throw new TransportError('BROKER_REJECTED', text, { cause });
  }
}
