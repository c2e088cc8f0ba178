import type { Channel } from 'amqplib';
import { unlessAborted } from '../../deadline.js';
import { ConcurrencyGate } from '../../transport/concurrency-gate.js';
import {
  backOff,
  controllerUnder,
  type Worker,
  type WorkerOptions,
  type WorkerSettings,
  warnOfSetting,
  workerSettings,
} from '../../transport/worker.js';
import { type Connection, requireConnection } from './publisher.js';
import { Subscription } from './subscription.js';

export interface RabbitmqWorkerOptions extends WorkerOptions {
  /** The name of a queue that exists. */
  readonly queue: string;
  /**
   * The queue's `delivery-limit`, which AMQP cannot ask for. It changes nothing but the warning at
   * start. Default 20, as in RabbitMQ 4; -1 is none.
   */
  readonly deliveryLimit?: number | undefined;
  /** The server's `consumer_timeout`, likewise only for the warning. Default 30 minutes. */
  readonly consumerTimeoutMs?: number | undefined;
}

/** A subscription that ends sooner, as one that is refused does, lengthens the wait for the next. */
const STEADY_MS = 10_000;

/** Feeds a RabbitMQ queue to a consumer. Rejects if there is no such queue. */
export async function rabbitmqWorker(
  connection: Connection,
  options: RabbitmqWorkerOptions,
): Promise<Worker> {
  const { queue, deliveryLimit = 20, consumerTimeoutMs = 1_800_000, ...shared } = options;
  const settings = workerSettings(shared);
  if (typeof queue !== 'string' || !queue) throw new TypeError('rabbitmqWorker needs a `queue`.');
  requireConnection(connection);
  const { clock } = settings;
  const gate = new ConcurrencyGate(settings);
  const stopping = controllerUnder();
  const { signal } = stopping;

  async function openChannel(): Promise<Channel> {
    const channel = await connection.createChannel();
    // Until it is subscribed, a fault of the channel's also rejects the call that caused it.
    channel.on('error', () => {});
    await channel.checkQueue(queue);
    await channel.prefetch(Math.min(settings.concurrency, 65_535));
    if (signal.aborted) await channel.close();
    return channel;
  }

  async function run(first: Channel | undefined): Promise<void> {
    for (let failures = 0; !signal.aborted; first = undefined) {
      const startedAt = clock.monotonic();
      try {
        const channel = first ?? (await unlessAborted(openChannel(), signal));
        await new Subscription({ ...settings, queue, connection, channel, gate }, signal).run();
      } catch (error) {
        if (!signal.aborted) settings.report(error);
      }
      if (clock.monotonic() - startedAt > STEADY_MS) failures = 0;
      await backOff(++failures, signal, clock);
    }
    await gate.idle();
  }

  const channel = await openChannel();
  warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, settings);
  const running = run(channel);
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}

interface QueueLimits {
  readonly queue: string;
  readonly deliveryLimit: number;
  readonly consumerTimeoutMs: number;
}

function warnOfLimits(
  connection: Connection,
  { queue, deliveryLimit, consumerTimeoutMs }: QueueLimits,
  { consumer, concurrency, rateLimit }: WorkerSettings,
): void {
  if (!('waitForConnect' in connection)) {
    warnOfSetting(
      `The worker for "${queue}" cannot outlive its connection. Connect with { recovery: true }, ` +
        'which amqplib has from 1.1.',
    );
  }
  const { maxAttempts } = consumer.retry;
  if (deliveryLimit >= 0 && deliveryLimit < maxAttempts) {
    warnOfSetting(
      `With a delivery limit of ${deliveryLimit}, "${queue}" can drop a job that kills its worker ` +
        `before its ${maxAttempts} attempts are spent. Raise it, and pass it as \`deliveryLimit\`.`,
    );
  }
  const waitMs = rateLimit ? Math.ceil(concurrency / rateLimit.max) * rateLimit.perMs : 0;
  const heldMs = waitMs + consumer.timeoutMs;
  if (heldMs >= consumerTimeoutMs) {
    warnOfSetting(
      `A message of "${queue}" may be held for ${heldMs} ms, and RabbitMQ takes it back after ` +
        `${consumerTimeoutMs} ms. Raise consumer_timeout, and pass it as \`consumerTimeoutMs\`.`,
    );
  }
}
