import { sleep } from '../../../clock.js';
import { answerOf, type Timing } from '../../../transport/watchdog.js';
import { isCompacted, type Kafka, type KafkaProducer, producerOf } from './client.js';
import { onComplaint } from './confluent.js';
import { withComplaint } from './errors.js';

/** A producer that has connected, and what it learned about its topic then. */
export interface Connected {
  readonly producer: KafkaProducer;
  readonly isCompacted: boolean;
}

/** Rejects if the call has timed out by the end of the wait. */
export type Wait = (ms: number) => Promise<void>;

/** One producer's connection, which does not end under a call that is still using it. */
export class ProducerConnection {
  readonly #connected: Promise<Connected>;
  readonly #timing: Timing;
  readonly #calls = new Set<Promise<unknown>>();
  /** The work that goes on although its call has timed out. */
  readonly #abandoned = new Set<Promise<unknown>>();
  #complaint: string | undefined;

  constructor(kafka: Kafka, topic: string, maxBytes: number, timing: Timing) {
    this.#timing = timing;
    const producer = producerOf(kafka, maxBytes);
    this.#connected = producer
      .connect()
      .then(async () => ({ producer, isCompacted: await isCompacted(kafka, topic) }));
    onComplaint(producer, (text) => {
      this.#complaint = text;
    });
  }

  get isIdle(): boolean {
    return this.#calls.size === 0;
  }

  async use<T>(work: (connected: Connected, wait: Wait) => Promise<T>): Promise<T> {
    let hasFailed = false;
    // A record must not be sent after its caller has been told that it failed.
    const unlessFailed = <Value>(value: Value) => (hasFailed ? Promise.reject() : value);
    const wait = (ms: number) => sleep(ms, this.#timing).then(unlessFailed);
    const working = this.#connected.then(unlessFailed).then((connected) => work(connected, wait));
    const call = answerOf('Kafka', working, this.#timing);
    this.#calls.add(call);
    try {
      const result = await call;
      this.#complaint = undefined;
      return result;
    } catch (error) {
      hasFailed = true;
      this.#abandoned.add(working);
      void Promise.allSettled([working]).then(() => this.#abandoned.delete(working));
      throw withComplaint(error, this.#complaint);
    } finally {
      this.#calls.delete(call);
    }
  }

  async end(): Promise<void> {
    await Promise.allSettled(this.#calls);
    const disconnect = () => this.#connected.then(({ producer }) => producer.disconnect());
    const outliving = Promise.allSettled(this.#abandoned);
    await answerOf('Kafka', disconnect(), this.#timing).catch(() => {});
    // kafkajs connects again in a send that has outlived its connection.
    outliving.then(disconnect).catch(() => {});
  }
}
