// Converts an outgoing message to a Kafka record, and a consumed record to a delivery.
import { sha256 } from '../../../sha256.js';
import { publishIdOf } from '../../../store/job-key.js';
import { BODY_MARK_HEADER, headersFor, markOf } from '../../../transport/body-mark.js';
import type { Delivery } from '../../../transport/delivery.js';
import {
  carriedIn,
  headersOf,
  MESSAGE_ID_HEADER,
  type OutgoingMessage,
  orderingKeyOf,
  revivedHeaders,
  withoutCarried,
} from '../../../transport/transport.js';
import type { KafkaRecord, OutgoingRecord } from './client.js';

/** Kafka's own settings for one record, given as the `native` option of a publish. */
export interface KafkaRecordOptions {
  /**
   * The record's key. Records with the same key go to one partition and are handled in order.
   * Default: a hash of the producer's `groupId`, or else of the message's subject, or else no key.
   */
  readonly key?: Buffer | string | undefined;
  /** The partition to write to, whatever the key. Default: the client's partitioner chooses. */
  readonly partition?: number | undefined;
  /** Extra headers. They replace any of this package's headers with the same name. Default: none. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

export type KafkaOutgoing = OutgoingMessage<KafkaRecordOptions>;

/** What a redrive keeps of a record. The key is in base64. */
interface KafkaRedriveOptions {
  readonly key?: string | undefined;
  readonly topic?: string | undefined;
  readonly partition?: number | undefined;
  readonly headers?: KafkaRecord['headers'];
}

const originalOf = ({ redriveOptions }: KafkaOutgoing): KafkaRedriveOptions =>
  redriveOptions?.kafka ?? {};

/** The key that a user chose, now or when a redriven message was first published. */
export function chosenKeyOf(message: KafkaOutgoing): Buffer | string | undefined {
  const { key } = originalOf(message);
  return message.native?.key ?? (key === undefined ? undefined : Buffer.from(key, 'base64'));
}

/** Names the records that are handled in order with this one. */
export function laneOf(message: KafkaOutgoing): string | undefined {
  const key = chosenKeyOf(message);
  return key === undefined ? orderingKeyOf(message) : `key ${Buffer.from(key).toString('latin1')}`;
}

/**
 * The partition that a message must go to, if any. A redriven record returns to its own, because
 * clients hash keys differently and ours may choose another for that key.
 */
export function partitionOf(message: KafkaOutgoing, topic: string): number | undefined {
  const original = originalOf(message);
  return message.native?.partition ?? (original.topic === topic ? original.partition : undefined);
}

export function recordOf(
  message: KafkaOutgoing,
  topic: string,
  mark = markOf(sha256(message.body)),
): OutgoingRecord {
  const { body, deduplicationId, type, native } = message;
  const partition = partitionOf(message, topic);
  const defaultHeaders = {
    [MESSAGE_ID_HEADER]: deduplicationId,
    [BODY_MARK_HEADER]: mark,
    ...(type !== undefined && { type }),
  };
  return {
    key: chosenKeyOf(message) ?? orderingKeyOf(message) ?? null,
    value: body,
    headers: {
      ...revivedHeaders(originalOf(message).headers),
      ...defaultHeaders,
      ...headersOf(message),
      ...native?.headers,
    },
    ...(partition !== undefined && { partition }),
  };
}

export function deliveryOf(record: KafkaRecord, topic: string, partition: number): Delivery {
  const { key, offset, timestamp } = record;
  const texts: Record<string, string> = {};
  for (const name in record.headers) {
    const last = [record.headers[name]].flat().at(-1);
    if (last !== null && last !== undefined) texts[name] = String(last);
  }
  const headers = headersFor(record.value as Buffer, texts);
  const carried = carriedIn(headers);
  const visibleHeaders = withoutCarried(record.headers);
  const published = {
    destination: topic,
    messageId: headers[MESSAGE_ID_HEADER] ?? `${partition}:${offset}`,
    enqueuedAt: Number(timestamp) > 0 ? Number(timestamp) : undefined,
  };
  const original: KafkaRedriveOptions = {
    ...(key && { key: key.toString('base64'), topic, partition }),
    headers: visibleHeaders,
  };
  return {
    system: 'kafka',
    ...published,
    traceContext: withoutCarried(headers),
    type: headers.type,
    native: { ...record, topic, partition, headers: visibleHeaders },
    ...carried,
    // A redrive reaches every consumer group. It carries this id, so that those which have run the
    // job see a duplicate.
    publishId: carried.publishId ?? publishIdOf(published),
    redriveOptions: { kafka: original },
    deferIfPaused: true,
  };
}
