// Writes a batch of messages to a topic. Each client has its own way of losing track of a record.
import type { SendResults } from '../../../transport/parts.js';
import { TransportError } from '../../../transport/transport.js';
import { warnOfSetting } from '../../../transport/worker.js';
import type { Connected, Wait } from './connection.js';
import { explain, isTooLarge, UNKNOWN_PARTITION } from './errors.js';
import { chosenKeyOf, type KafkaOutgoing, recordOf } from './record.js';

/** A new leader is usually known by then. Longer faults are left to the producer's retries. */
const WAITS_BEFORE_RESENDING_MS = [100, 800];

const receiptOf = ({ deduplicationId }: KafkaOutgoing) => ({ messageId: deduplicationId });

/** kafkajs sends one batch to each partition, and fails the send if any of them is refused. */
export async function writeTogether(
  { producer, isCompacted }: Connected,
  topic: string,
  messages: KafkaOutgoing[],
  wait: Wait,
): Promise<SendResults> {
  if (isCompacted && messages.some((message) => chosenKeyOf(message) === undefined)) {
    const text = `"${topic}" is compacted, so Kafka may delete a job when a later one has its key. Use another topic, or choose each key with native.key.`;
    throw new TransportError('BROKER_REJECTED', text, { blamesMessage: false });
  }
  const records = messages.map((message) => recordOf(message, topic));
  const send = ([waitMs, ...laterWaits]: number[]): Promise<unknown[]> =>
    producer.send({ topic, messages: records }).catch((error) => {
      if (waitMs === undefined || error.name !== 'KafkaJSNumberOfRetriesExceeded') throw error;
      return wait(waitMs).then(() => send(laterWaits));
    });
  const written = await send(WAITS_BEFORE_RESENDING_MS);
  // kafkajs silently drops the records for a partition that it does not know.
  if (records[0].partition !== undefined && written.length === 0) {
    throw Object.assign(new Error('Unknown partition.'), { code: UNKNOWN_PARTITION });
  }
  return messages.map(receiptOf);
}

/**
 * Confluent's client makes its own batches, and writes the rest of a send in which one record is
 * too large. It tells which record that was only if each is given to it alone.
 */
export async function writeEach({ producer }: Connected, topic: string, messages: KafkaOutgoing[]) {
  const write = (message: KafkaOutgoing) =>
    producer.send({ topic, messages: [recordOf(message, topic)] }).then(
      () => receiptOf(message),
      (cause) => (isTooLarge(cause) ? explain(cause, topic) : Promise.reject(cause)),
    );
  const results = await Promise.all(messages.map(write));
  let hasFitAlone = false;
  for (const [at, result] of results.entries()) {
    if (!(result instanceof TransportError)) continue;
    // Its batch may have been too large, rather than the record.
    results[at] = await write(messages[at]);
    hasFitAlone ||= !(results[at] instanceof TransportError);
  }
  if (hasFitAlone) {
    const fault = `"${topic}" has refused a batch for its size, so records may have changed order.`;
    warnOfSetting(`${fault} Pass its max.message.bytes as maxBytes.`);
  }
  return results;
}
