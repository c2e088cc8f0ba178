import type { Channel, Message, Replies } from 'amqplib';
import { sleep } from '../../clock.js';
import { unlessAborted } from '../../deadline.js';
import type { ConcurrencyGate } from '../../transport/concurrency-gate.js';
import { controllerUnder, type WorkerSettings } from '../../transport/worker.js';
import { delayed } from './delay.js';
import { deliveryOf, propertiesToResend, wasRejectedBy } from './message.js';
import { type Connection, Publisher } from './publisher.js';

interface Parts extends WorkerSettings {
  readonly queue: string;
  readonly connection: Connection;
  readonly channel: Channel;
  readonly gate: ConcurrencyGate;
}

/** A worker's life on one channel. Whatever is unsettled when the channel closes is redelivered. */
export class Subscription {
  readonly #parts: Parts;
  /** Has a channel of its own, so that a refused retry does not end the subscription. */
  readonly #publisher: Publisher;
  readonly #closed = controllerUnder();
  /** Aborts when the channel closes or the worker stops. */
  readonly #ending: AbortController;
  #fault: Error | undefined;
  #consuming: Promise<Replies.Consume> | undefined;
  #cancelled: Promise<void> | undefined;
  #interrupt = () => {};

  constructor(parts: Parts, stopping: AbortSignal) {
    this.#parts = parts;
    this.#publisher = new Publisher(parts.connection);
    this.#ending = controllerUnder(stopping);
    this.#ending.signal.addEventListener('abort', () => this.#cancel());
    parts.channel.on('error', (error) => this.#fail(error));
    parts.channel.on('close', () => {
      this.#closed.abort();
      this.#fail(new Error(`The channel that consumes "${parts.queue}" has closed.`));
    });
  }

  /** Consumes whenever the consumer is ready. It ends by throwing why it can go no further. */
  async run(): Promise<never> {
    const { channel, queue, consumer, gate } = this.#parts;
    const { signal } = this.#ending;
    try {
      for (;;) {
        await consumer.ready({ signal });
        signal.throwIfAborted();
        const interrupted = new Promise<void>((resolve) => {
          this.#interrupt = resolve;
        });
        this.#consuming = channel.consume(queue, (message) => this.#receive(message));
        await this.#consuming;
        await interrupted;
      }
    } catch (error) {
      throw this.#fault ?? error;
    } finally {
      this.#ending.abort();
      if (!this.#closed.signal.aborted) await gate.idle();
      this.#publisher.close();
      await unlessAborted(channel.close(), this.#closed.signal).catch(() => {});
    }
  }

  /** Comes before the next acknowledgement, which would make room for another delivery. */
  #cancel(): Promise<void> | undefined {
    const consuming = this.#consuming;
    this.#consuming = undefined;
    if (consuming) {
      this.#cancelled = consuming
        .then(({ consumerTag }) => this.#parts.channel.cancel(consumerTag))
        .then(this.#interrupt, this.#interrupt);
    }
    return this.#cancelled;
  }

  #fail(fault: Error): void {
    this.#fault ??= fault;
    this.#ending.abort();
  }

  #receive(message: Message | null): void {
    const { queue, gate, report } = this.#parts;
    if (message) gate.run(() => this.#handle(message), this.#ending.signal).catch(report);
    else this.#fail(new Error(`RabbitMQ cancelled the consumer of "${queue}".`));
  }

  async #handle(message: Message): Promise<void> {
    const { channel, queue, consumer, clock, report } = this.#parts;
    const closed = this.#closed.signal;
    while (!this.#ending.signal.aborted) {
      const outcome = await consumer.process(message.content, deliveryOf(message, queue));
      if (!consumer.isReady || this.#ending.signal.aborted) await this.#cancel();
      if (closed.aborted) return;
      if (outcome.status === 'dead-lettered' && !wasRejectedBy(message, queue)) {
        return channel.reject(message, false);
      }
      if (!('delayMs' in outcome)) return channel.ack(message);
      try {
        const copy = delayed(queue, outcome.delayMs, message.content, propertiesToResend(message));
        await unlessAborted(this.#publisher.publish(copy), closed);
        return channel.ack(message);
      } catch (error) {
        if (closed.aborted) return;
        report(error);
        // A requeue would come straight back and run into the delivery limit, so wait with it here.
        await sleep(Math.max(outcome.delayMs, 1000), { signal: this.#ending.signal, clock });
      }
    }
  }
}
