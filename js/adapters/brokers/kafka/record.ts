// A message as a Kafka record, in both directions.
import type { Delivery } from '../../../transport/delivery.js';
import {
  carriedIn,
  headersOf,
  MESSAGE_ID_HEADER,
  type OutgoingMessage,
  orderingKeyOf,
  withoutCarried,
} from '../../../transport/transport.js';
import type { KafkaRecord, OutgoingRecord } from './client.js';

/** What a record can be given beside its value. */
export interface KafkaRecordOptions {
  /** Default: the group's id, or else a hash of the subject, or else none. */
  readonly key?: Buffer | string | undefined;
  readonly partition?: number | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

export function recordOf(message: OutgoingMessage<KafkaRecordOptions>): OutgoingRecord {
  const { body, deduplicationId, type, native, redriveOptions } = message;
  const { key: keptKey }: { key?: string } = redriveOptions?.kafka ?? {};
  const usual = { [MESSAGE_ID_HEADER]: deduplicationId, ...(type !== undefined && { type }) };
  return {
    key:
      native?.key ??
      (keptKey === undefined ? (orderingKeyOf(message) ?? null) : Buffer.from(keptKey, 'base64')),
    value: body,
    headers: { ...usual, ...headersOf(message), ...native?.headers },
    ...(native?.partition !== undefined && { partition: native.partition }),
  };
}

export function deliveryOf(record: KafkaRecord, topic: string, partition: number): Delivery {
  const { key, offset, timestamp } = record;
  const headers: Record<string, string> = {};
  for (const name in record.headers) headers[name] = String([record.headers[name]].flat().at(-1));
  return {
    system: 'kafka',
    destination: topic,
    messageId: headers[MESSAGE_ID_HEADER] ?? `${partition}:${offset}`,
    enqueuedAt: Number(timestamp) > 0 ? Number(timestamp) : undefined,
    traceContext: withoutCarried(headers),
    type: headers.type,
    native: { ...record, topic, partition, headers: withoutCarried(record.headers) },
    ...carriedIn(headers),
    redriveOptions: key ? { kafka: { key: key.toString('base64') } } : undefined,
    deferIfPaused: true,
  };
}
