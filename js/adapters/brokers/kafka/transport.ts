import { checkName, refuseUnknown, wholeNumber } from '../../../options.js';
import { ANY_MARK } from '../../../transport/body-mark.js';
import { type SendResults, sendInParts } from '../../../transport/parts.js';
import { onlyReceipt, type Transport, TransportError } from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import { checkKafka, isKafkajs, type Kafka } from './client.js';
import { ProducerConnection } from './connection.js';
import { errorCodeOf, explain, isTooLarge, UNKNOWN_PARTITION } from './errors.js';
import {
  type KafkaOutgoing,
  type KafkaRecordOptions,
  laneOf,
  partitionOf,
  recordOf,
} from './record.js';
import { writeEach, writeTogether } from './write.js';

/** The options of `kafkaTransport`. */
export interface KafkaTransportOptions extends BrokerTimeoutOptions {
  /** The topic to publish to. It must exist already. */
  readonly topic: string;
  /**
   * The largest record that the topic takes, including its key and headers. A larger message is not
   * sent. Default 1,000,000, which is just under Kafka's default `max.message.bytes`.
   */
  readonly maxBytes?: number | undefined;
}

/** A transport to one Kafka topic. It has a connection of its own, so close it when you are done. */
export interface KafkaTransport extends Transport<KafkaRecordOptions> {
  /**
   * Waits for the sends in flight, and disconnects the producer. A later send connects again, and
   * disconnects when it has ended.
   */
  close(): Promise<void>;
}

/**
 * Upper bounds on the framing of a record with its batch, and on the framing of one key or header
 * string.
 */
const [RECORD_BYTES, HEADER_BYTES] = [128, 8];

/**
 * Makes a transport that sends each message as a Kafka record, and waits until every in-sync
 * replica has it. It cannot delay a message.
 */
export function kafkaTransport(kafka: Kafka, options: KafkaTransportOptions): KafkaTransport {
  checkKafka(kafka);
  const [timing, { topic, maxBytes = 1_000_000, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'kafkaTransport');
  checkName(topic, 'topic');
  wholeNumber(maxBytes, 'maxBytes', 1);
  const write = isKafkajs(kafka) ? writeTogether : writeEach;
  let current: ProducerConnection | undefined;
  let isClosed = false;

  async function retire(connection: ProducerConnection | undefined): Promise<void> {
    if (current !== connection) return;
    current = undefined;
    await connection?.end();
  }

  /** Sends messages that all name the same partition, or none. */
  async function sendTogether(messages: KafkaOutgoing[], isRepeat = false): Promise<SendResults> {
    current ??= new ProducerConnection(kafka, topic, maxBytes, timing);
    const connection = current;
    try {
      return await connection.use((connected, wait) => write(connected, topic, messages, wait));
    } catch (cause) {
      if (isTooLarge(cause)) {
        if (messages.length === 1) return [explain(cause, topic)];
        // The topic's limit applies to a whole batch, so each of these records may well fit.
        const half = messages.length >> 1;
        const first = await sendTogether(messages.slice(0, half));
        return first.concat(await sendTogether(messages.slice(half)));
      }
      // The connection may have gone silent, its login may have been refused, or it may not know of
      // a new partition. So the next attempt gets a new one.
      void retire(connection);
      if (errorCodeOf(cause) !== UNKNOWN_PARTITION) throw explain(cause, topic);
      if (!isRepeat) return await sendTogether(messages, true);
      const text = `"${topic}" has no partition ${partitionOf(messages[0], topic)}.`;
      const refusal = new TransportError('BROKER_REJECTED', text, { cause, blamesMessage: true });
      return messages.map(() => refusal);
    } finally {
      if (isClosed && connection.isIdle) void retire(connection);
    }
  }

  // A partition that does not exist must not fail the records for the others.
  const sendBatch = (batch: readonly KafkaOutgoing[]) =>
    sendInParts(batch, (message) => partitionOf(message, topic), sendTogether);

  return {
    system: 'kafka',
    groupOf: laneOf,
    destination: topic,
    limits: () => ({ maxBytes, maxBatchCount: 1_000, maxBatchBytes: maxBytes }),
    sizeOf(message) {
      const { key, value, headers } = recordOf(message, topic, ANY_MARK);
      const texts = [key, ...Object.entries(headers).flat(2)];
      const sizes = texts.map((text) => Buffer.byteLength(text ?? '') + HEADER_BYTES);
      return sizes.reduce((sum, size) => sum + size, value.length + RECORD_BYTES);
    },
    send: (message) => sendBatch([message]).then(onlyReceipt),
    sendBatch,
    close() {
      isClosed = true;
      return retire(current);
    },
  };
}
