import type { Channel } from 'amqplib';
import { unlessAborted } from '../../../deadline.js';
import { optionalType } from '../../../options.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { Supervisor } from '../../../transport/supervisor.js';
import {
  type Worker,
  type WorkerOptions,
  type WorkerSettings,
  warnOfSetting,
  workerSettings,
} from '../../../transport/worker.js';
import {
  type AmqpConnection,
  amqpWatchdog,
  requireConnection,
  sharing,
  siblingsOf,
} from './connection.js';
import { rebind } from './delay.js';
import { AmqpPublisher } from './publisher.js';
import { Subscription } from './subscription.js';

export interface RabbitmqWorkerOptions extends WorkerOptions {
  /** The name of a queue that exists. */
  readonly queue: string;
  /**
   * The queue's `delivery-limit`, which AMQP cannot ask for. A message that nears it is replaced by a
   * copy. Default 20, as in RabbitMQ 4; -1 is none.
   */
  readonly deliveryLimit?: number | undefined;
  /** The server's `consumer_timeout`, only for the warning at start. `Infinity` says that it is off. Default 30 minutes. */
  readonly consumerTimeoutMs?: number | undefined;
  /**
   * Where retries are published: under an alarm RabbitMQ blocks a connection that publishes. Default:
   * one that the worker opens, if the first has `recovery`, and otherwise the first.
   */
  readonly retryConnection?: AmqpConnection | undefined;
}

const LOW_DELIVERY_LIMIT = 6;

/** Early, so that many tries are left if the worker dies again before the copy is confirmed. */
function maxRedeliveriesUnder(deliveryLimit: number): number {
  return deliveryLimit < 0 ? Infinity : deliveryLimit < LOW_DELIVERY_LIMIT ? 1 : 3;
}

/** Feeds a RabbitMQ queue to a consumer. Rejects if there is no such queue. */
export async function rabbitmqWorker(
  connection: AmqpConnection,
  options: RabbitmqWorkerOptions,
): Promise<Worker> {
  const {
    queue,
    deliveryLimit = 20,
    consumerTimeoutMs = 1_800_000,
    retryConnection,
    ...shared
  } = options;
  const settings = workerSettings(shared);
  if (typeof queue !== 'string' || !queue) throw new TypeError('rabbitmqWorker needs a `queue`.');
  requireConnection(connection);
  if (retryConnection !== undefined) requireConnection(retryConnection, 'retryConnection');
  optionalType(deliveryLimit, 'number', 'deliveryLimit');
  optionalType(consumerTimeoutMs, 'number', 'consumerTimeoutMs');
  const maxRedeliveries = maxRedeliveriesUnder(deliveryLimit);
  const retries = retryConnection
    ? sharing(retryConnection)
    : (siblingsOf(connection, settings) ?? sharing(connection));
  const watchdog = amqpWatchdog(connection, settings, settings.report);
  const gate = new ConcurrencyGate(settings);
  const supervisor = new Supervisor(settings);
  const signal = supervisor.stopping;

  async function openChannel(): Promise<Channel> {
    await restoreDelays();
    const channel = await connection.createChannel();
    // Until it is subscribed, a fault of the channel's also rejects the call that caused it.
    channel.on('error', () => {});
    await channel.checkQueue(queue);
    await channel.prefetch(Math.min(settings.concurrency, 65_535));
    if (signal.aborted) await channel.close();
    return channel;
  }

  /** It fails, and closes its channel, where nothing was ever delayed. */
  async function restoreDelays(): Promise<void> {
    const channel = await connection.createChannel();
    channel.on('error', () => {});
    await rebind(channel, queue).then(
      () => channel.close(),
      () => {},
    );
  }

  async function subscribe(): Promise<void> {
    const channel = opened.pop() ?? (await unlessAborted(openChannel(), signal));
    const publisher = new AmqpPublisher(retries, settings);
    const parts = { ...settings, queue, channel, publisher, gate, supervisor, maxRedeliveries };
    await new Subscription(parts).run();
  }

  const opened = [await watchdog.during(openChannel())];
  warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, settings);
  const running = supervisor.keepTrying(subscribe).then(() => gate.idle());
  return supervisor.worker(watchdog.during(running));
}

interface QueueLimits {
  readonly queue: string;
  readonly deliveryLimit: number;
  readonly consumerTimeoutMs: number;
}

function warnOfLimits(
  connection: AmqpConnection,
  { queue, deliveryLimit, consumerTimeoutMs }: QueueLimits,
  { consumer, concurrency, rateLimit }: WorkerSettings,
): void {
  if (!('waitForConnect' in connection)) {
    warnOfSetting(
      `The worker for "${queue}" cannot outlive its connection. Connect with { recovery: true }, ` +
        'which amqplib has from 1.1.',
    );
  }
  if (deliveryLimit >= 0 && deliveryLimit < LOW_DELIVERY_LIMIT) {
    warnOfSetting(
      `With a delivery limit of ${deliveryLimit}, a few crashes in a row can make "${queue}" drop ` +
        'a job. Raise it to 20 or more, and pass it as `deliveryLimit`.',
    );
  }
  const waitMs = rateLimit ? Math.ceil(concurrency / rateLimit.max) * rateLimit.perMs : 0;
  const heldMs = waitMs + consumer.timeoutMs;
  if (heldMs >= consumerTimeoutMs && consumerTimeoutMs !== Infinity) {
    warnOfSetting(
      `A message of "${queue}" may be held for ${heldMs} ms, and RabbitMQ takes it back after ` +
        `${consumerTimeoutMs} ms. Raise consumer_timeout, and pass it as \`consumerTimeoutMs\`.`,
    );
  }
}
