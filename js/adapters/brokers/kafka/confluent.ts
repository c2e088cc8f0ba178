// What Confluent's client needs beyond kafkajs's interface. Settings that matter are given under
// librdkafka's own names, since the user's settings of those names would win over a `kafkaJS` one.

const BATCH_BYTES = 65_536;
const BATCH_RECORDS = 1_000;

/**
 * librdkafka makes its own batches. When it gives one up it goes on with the next, whose records
 * would overtake the others of their keys. So it is left no reason to give one up: it retries until
 * `brokerTimeoutMs` ends the connection, and its batches are small enough for any usual topic.
 */
export function confluentProducerConfig(maxBytes: number): object {
  return {
    kafkaJS: { allowAutoTopicCreation: false },
    acks: -1,
    'enable.idempotence': true,
    retries: 2 ** 31 - 1,
    'batch.size': Math.min(maxBytes, BATCH_BYTES),
    'linger.ms': 0,
    // `maxBytes` is the limit, so librdkafka's own is set as high as it goes.
    'message.max.bytes': 1e9,
  };
}

export function confluentConsumerConfig(kafkaJS: { readonly groupId: string }): object {
  return {
    kafkaJS,
    'group.id': kafkaJS.groupId,
    // Under the newer protocol, the broker would choose the session's timeout.
    'group.protocol': 'classic',
    'auto.offset.reset': 'earliest',
    'enable.auto.commit': false,
    'js.consumer.max.batch.size': BATCH_RECORDS,
  };
}

/** The client beneath a producer or a consumer. It exists from the call of `connect`. */
interface InternalClient {
  on(event: 'event.log', listener: (entry: { fac: string; message: string }) => void): void;
  consume(count: number, callback: (error: unknown, records: unknown) => void): void;
}

/** Undefined for kafkajs, whose errors tell all that it knows. */
const internalClientOf = (client: object): InternalClient | undefined =>
  Object(client)._getInternalClient?.();

/** Hears why a connection or a login has failed, which the client tells only to its log. */
export function onComplaint(client: object, hear: (text: string) => void): void {
  internalClientOf(client)?.on('event.log', ({ fac, message }) => {
    if (fac === 'FAIL' || fac === 'FATAL') hear(message.replace(/^\[thrd:.*?\]: /, ''));
  });
}

/** Hears a consumer's errors, such as a missing right. The client only logs them, and goes on. */
export function onConsumeError(consumer: object, hear: (error: unknown) => void): void {
  const client = internalClientOf(consumer);
  if (!client) return;
  const consume = client.consume.bind(client);
  client.consume = (count, callback) =>
    consume(count, (error, records) => {
      if (error) hear(error);
      callback(error, records);
    });
}
