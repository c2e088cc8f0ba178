import { checkName, refuseUnknown, wholeNumber } from '../../../options.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../../../transport/transport.js';
import { answerOf, type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import { checkKafka, errorCodeOf, type Kafka, type KafkaProducer, producerOf } from './client.js';
import { type KafkaRecordOptions, recordOf } from './record.js';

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
  /** Disconnects the producer, which is connected on the first send. A later send connects again. */
  close(): Promise<void>;
}

type KafkaOutgoing = OutgoingMessage<KafkaRecordOptions>;

/**
 * Upper bounds on the framing of a record with its batch, and on the framing of one key or header
 * string.
 */
const [RECORD_BYTES, HEADER_BYTES] = [128, 8];
/** Error codes of Kafka's protocol. -188 is librdkafka's own code for an unknown topic. */
const TOO_LARGE: readonly unknown[] = [10, 18];
const REFUSED: readonly unknown[] = [3, 17, 29, 58, 87, -188];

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
  let current: Promise<KafkaProducer> | undefined;

  async function connect(): Promise<KafkaProducer> {
    const producer = producerOf(kafka);
    await producer.connect();
    return producer;
  }

  async function close(): Promise<void> {
    const closing = current?.then((producer) => producer.disconnect());
    current = undefined;
    await answerOf('Kafka', closing, timing).catch(() => {});
  }

  async function sendBatch(messages: readonly KafkaOutgoing[]): Promise<Receipt[]> {
    current ??= connect();
    const used = current;
    try {
      const request = { topic, messages: messages.map(recordOf) };
      await answerOf(
        'Kafka',
        used.then((producer) => producer.send(request)),
        timing,
      );
    } catch (cause) {
      const error = explain(cause, topic);
      // The producer's connection may have gone silent, so the next attempt gets a new producer.
      // So does the attempt after a refusal, which may have been of the login.
      if (error.code !== 'TOO_LARGE_FOR_BROKER' && current === used) void close();
      throw error;
    }
    return messages.map(({ deduplicationId }) => ({ messageId: deduplicationId }));
  }

  return {
    system: 'kafka',
    ignoresCommonGroup: true,
    destination: topic,
    limits: () => ({ maxBytes, maxBatchCount: 1_000, maxBatchBytes: maxBytes }),
    sizeOf(message) {
      const { key, value, headers } = recordOf(message);
      const texts = [key ?? '', ...Object.entries(headers).flat()];
      const sizes = texts.map((text) => Buffer.byteLength(text) + HEADER_BYTES);
      return sizes.reduce((sum, size) => sum + size, value.length + RECORD_BYTES);
    },
    send: async (message) => (await sendBatch([message]))[0],
    sendBatch,
    close,
  };
}

function explain(cause: unknown, topic: string): TransportError {
  const code = errorCodeOf(cause);
  if (TOO_LARGE.includes(code)) {
    const text = `"${topic}" takes fewer bytes than this. Pass its max.message.bytes as maxBytes.`;
    return new TransportError('TOO_LARGE_FOR_BROKER', text, { cause });
  }
  const text = `Kafka has not confirmed a record for "${topic}": ${Object(cause).message}`;
  const isRefused = REFUSED.includes(code);
  return new TransportError(isRefused ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE', text, { cause });
}
