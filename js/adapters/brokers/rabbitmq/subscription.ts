import type { Channel, Message, Replies } from 'amqplib';
import { sleep } from '../../../clock.js';
import { unlessAborted } from '../../../deadline.js';
import { headersFor } from '../../../transport/body-mark.js';
import type { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import type { Outcome } from '../../../transport/delivery.js';
import type { Supervisor } from '../../../transport/supervisor.js';
import { answerOf } from '../../../transport/watchdog.js';
import { controllerUnder, type WorkerSettings, warnOfSetting } from '../../../transport/worker.js';
import { type AmqpConnection, BLOCKED, withLastFault } from './connection.js';
import { delayed } from './delay.js';
import {
  deliveryOf,
  identify,
  propertiesToResend,
  redeliveriesOf,
  wasEvicted,
  wasRejectedBy,
} from './message.js';
import type { AmqpPublisher } from './publisher.js';

interface SubscriptionParts extends WorkerSettings {
  readonly queue: string;
  readonly connection: AmqpConnection;
  readonly channel: Channel;
  /**
   * Publishes retries on a channel of its own, so that a refused retry does not end the
   * subscription.
   */
  readonly publisher: AmqpPublisher;
  readonly gate: ConcurrencyGate;
  readonly supervisor: Supervisor;
  /**
   * After this many redeliveries a message is replaced by a copy, whose delivery count starts at
   * zero.
   */
  readonly maxRedeliveries: number;
  /**
   * Whether the worker may pause by cancelling its subscription. RabbitMQ would delete an
   * auto-delete queue for that, so there the worker holds on to its messages instead.
   */
  readonly mayCancel: boolean;
}

/**
 * How long a message that is being republished keeps its concurrency slot. If its copy is not
 * confirmed by then, the message is parked: it waits without a slot.
 */
const SLOT_GRACE_MS = 500;
/**
 * With more parked messages than this, they keep their slots, so the worker stops taking new ones.
 */
const MAX_PARKED = 1000;
const DECLARE_EVERY_MS = 1000;

/**
 * A worker's use of one channel. RabbitMQ redelivers whatever is unsettled when the channel closes.
 */
export class Subscription {
  readonly #parts: SubscriptionParts;
  readonly #closed = controllerUnder();
  /** Aborts when the channel closes or the worker stops. */
  readonly #ending: AbortController;
  readonly #parked = new Set<Promise<void>>();
  #fault: Error | undefined;
  #consuming: Promise<Replies.Consume> | undefined;
  #cancelled: Promise<void> | undefined;
  #interrupt = () => {};
  #hasWarnedOfReturn = false;

  constructor(parts: SubscriptionParts) {
    this.#parts = parts;
    this.#ending = controllerUnder(parts.supervisor.stopping);
    this.#ending.signal.addEventListener('abort', () => this.#cancel());
    parts.channel.on('error', (error) => this.#fail(error));
    parts.channel.on('close', () => {
      this.#closed.abort();
      this.#ending.abort();
    });
  }

  /**
   * Consumes whenever the consumer is ready. It always ends by throwing the reason why it stopped.
   */
  async run(): Promise<never> {
    const { connection, channel, queue, consumer, gate, publisher } = this.#parts;
    const { signal } = this.#ending;
    try {
      for (;;) {
        // Each `consume` gets a full prefetch count, on top of the messages that the worker holds
        // already. So wait until there is room.
        await this.#keepingQueueAlive(async () => {
          await unlessAborted(gate.room(), signal);
          await consumer.ready({ signal });
        });
        signal.throwIfAborted();
        const interrupted = new Promise<void>((resolve) => {
          this.#interrupt = resolve;
        });
        this.#consuming = channel.consume(queue, (message) => this.#receive(message));
        await unlessAborted(this.#consuming, signal);
        await interrupted;
      }
    } catch (error) {
      if (this.#fault || !this.#closed.signal.aborted) throw this.#fault ?? error;
      // A connection tells why it has closed only after its channels have.
      const text = `The channel that consumes "${queue}" has closed.`;
      throw new Error(withLastFault(text, connection));
    } finally {
      this.#ending.abort();
      if (!this.#closed.signal.aborted) await gate.idle();
      await Promise.all(this.#parked);
      publisher.close();
      await this.#withinTimeout(channel.close()).catch(() => {});
    }
  }

  /** A queue with an expiry is deleted while it has no consumer, unless it is declared again. */
  async #keepingQueueAlive(pause: () => Promise<void>): Promise<void> {
    const { channel, queue, clock } = this.#parts;
    const resumed = new AbortController();
    const { signal } = resumed;
    async function declareAgain(): Promise<void> {
      for (;;) {
        await sleep(DECLARE_EVERY_MS, { signal, clock });
        if (signal.aborted) return;
        await channel.checkQueue(queue);
      }
    }
    // A failure closes the channel, and is reported from there.
    declareAgain().catch(() => {});
    await pause().finally(() => resumed.abort());
  }

  /**
   * Adds a deadline to a call. The watchdog leaves a blocked connection open, so it would not end
   * the call.
   */
  #withinTimeout<T>(call: Promise<T>): Promise<T> {
    return answerOf('RabbitMQ', unlessAborted(call, this.#closed.signal), this.#parts);
  }

  /**
   * Stops deliveries. This must come before the next acknowledgement, which would make room for
   * another delivery.
   */
  #cancel(): Promise<void> | undefined {
    const consuming = this.#consuming;
    this.#consuming = undefined;
    if (consuming) {
      const cancelling = consuming.then(({ consumerTag }) =>
        this.#parts.channel.cancel(consumerTag),
      );
      this.#cancelled = this.#withinTimeout(cancelling).then(this.#interrupt, this.#interrupt);
    }
    return this.#cancelled;
  }

  #fail(fault: Error): void {
    this.#fault ??= fault;
    this.#ending.abort();
  }

  #receive(message: Message | null): void {
    const { queue, maxRedeliveries, consumer, clock, report } = this.#parts;
    if (!message) {
      this.#fail(new Error(`RabbitMQ cancelled the consumer of "${queue}".`));
      return;
    }
    const { properties, content } = message;
    properties.headers &&= headersFor(content, properties.headers);
    if (wasEvicted(message, queue)) {
      const text = `A policy's length limit ends delays early. It must not match "${queue}.delay.*".`;
      report(new Error(text));
    }
    // An id that was generated here survives only in a republished copy. Without the copy, each
    // redelivery would get a new id, and the job's crashes would never be counted.
    const needsCopy =
      consumer.hasKeylessJobs && identify(message, clock) && message.fields.redelivered;
    if (!needsCopy && redeliveriesOf(message) < maxRedeliveries) this.#enqueue(message);
    // Republish at once, without waiting for a slot: the job ahead may be the one that kills the
    // process.
    else void this.#redeliverLater(message, 0);
  }

  #enqueue(message: Message): void {
    const { gate, report, consumer, mayCancel } = this.#parts;
    const { signal } = this.#ending;
    const start = () => void gate.run(() => this.#handle(message), signal).catch(report);
    if (mayCancel || consumer.isReady) start();
    else consumer.ready({ signal }).then(start, () => {});
  }

  #handle(message: Message): Promise<void> {
    const { supervisor, queue } = this.#parts;
    const settle = (outcome: Outcome) => this.#settle(message, outcome);
    return supervisor.handle(message.content, deliveryOf(message, queue), settle);
  }

  async #settle(message: Message, outcome: Outcome): Promise<void> {
    const { channel, queue, consumer, mayCancel } = this.#parts;
    if ((mayCancel && !consumer.isReady) || this.#ending.signal.aborted) await this.#cancel();
    if (this.#closed.signal.aborted) return;
    if ('delayMs' in outcome) return this.#redeliverLater(message, outcome.delayMs);
    if (outcome.status !== 'dead-lettered') return channel.ack(message);
    if (!wasRejectedBy(message, queue)) return channel.reject(message, false);
    channel.ack(message);
    this.#warnOfReturn(outcome.deadLetterId);
  }

  #warnOfReturn(deadLetterId: string): void {
    if (this.#hasWarnedOfReturn) return;
    this.#hasWarnedOfReturn = true;
    warnOfSetting(
      `Dead letter ${deadLetterId} has come back to "${this.#parts.queue}", as by a shovel, and ` +
        'was dropped. The store keeps it. To run such jobs, use dead-letters redrive.',
    );
  }

  /**
   * Republishes a message with a delay, and resolves once the original is settled or parked. Under
   * a memory or disk alarm the broker accepts no copy, and only consuming messages lifts the alarm.
   * So a message that waits for its copy must not use up a slot or the prefetch count.
   */
  async #redeliverLater(message: Message, delayMs: number): Promise<void> {
    const { clock, mayCancel } = this.#parts;
    const done = new AbortController();
    const waiting = this.#resendOrHold(message, delayMs).finally(() => {
      this.#parked.delete(waiting);
      done.abort();
    });
    this.#parked.add(waiting);
    await sleep(SLOT_GRACE_MS, { signal: done.signal, clock });
    if (done.signal.aborted) return;
    await (mayCancel && this.#parked.size <= MAX_PARKED ? this.#cancel() : waiting);
  }

  async #resendOrHold(message: Message, delayMs: number): Promise<void> {
    const { queue, clock } = this.#parts;
    // The copy of an evicted message would evict another, and so on without end.
    const mayResend = delayMs === 0 || !wasEvicted(message, queue);
    if ((mayResend && (await this.#resend(message, delayMs))) || this.#closed.signal.aborted)
      return;
    // A requeued message would come straight back and soon reach the delivery limit, so the worker
    // holds it for the delay instead.
    await sleep(Math.max(delayMs, 1000), { signal: this.#ending.signal, clock });
    this.#enqueue(message);
  }

  /** Replaces a message with a delayed copy, and returns whether it could. */
  async #resend(message: Message, delayMs: number): Promise<boolean> {
    const { channel, queue, publisher, report } = this.#parts;
    try {
      // Do not write to a blocked connection. Every attempt's copy would arrive when the alarm
      // ends.
      if (publisher.isBlocked) throw new Error(BLOCKED);
      const { content, fields } = message;
      const copy = delayed(queue, delayMs, content, propertiesToResend(message));
      // Keep the original routing key, because the queue's dead-letter exchange routes by it.
      await this.#withinTimeout(publisher.publish({ ...copy, routingKey: fields.routingKey }));
      channel.ack(message);
      return true;
    } catch (error) {
      if (!this.#closed.signal.aborted) report(publisher.isBlocked ? new Error(BLOCKED) : error);
      return false;
    }
  }
}
