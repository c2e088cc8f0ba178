import { answerOf, type Timing } from '../../../transport/watchdog.js';
import { isCompacted, type Kafka, type KafkaProducer, producerOf } from './client.js';

/** A producer that has connected, and what it learned about its topic then. */
export interface Connected {
  readonly producer: KafkaProducer;
  readonly isCompacted: boolean;
}

/** One producer's connection, which does not end under a call that is still using it. */
export class ProducerConnection {
  readonly #connected: Promise<Connected>;
  readonly #timing: Timing;
  readonly #calls = new Set<Promise<unknown>>();

  constructor(kafka: Kafka, topic: string, maxBytes: number, timing: Timing) {
    this.#timing = timing;
    const producer = producerOf(kafka, maxBytes);
    this.#connected = producer
      .connect()
      .then(async () => ({ producer, isCompacted: await isCompacted(kafka, topic) }));
  }

  get isIdle(): boolean {
    return this.#calls.size === 0;
  }

  async use<T>(work: (connected: Connected) => Promise<T>): Promise<T> {
    const call = answerOf('Kafka', this.#connected.then(work), this.#timing);
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  async end(): Promise<void> {
    await Promise.allSettled(this.#calls);
    const ending = this.#connected.then(({ producer }) => producer.disconnect());
    await answerOf('Kafka', ending, this.#timing).catch(() => {});
  }
}
