import type { Channel } from 'amqplib';
import { Deadline, unlessAborted } from '../../../deadline.js';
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
import { isAutoDelete, isStream, lacksRightToDelay, refusalOf } from './probes.js';
import { AmqpPublisher } from './publisher.js';
import { Subscription } from './subscription.js';

/** The options of `rabbitmqWorker`. */
export interface RabbitmqWorkerOptions extends WorkerOptions {
  /** The queue to consume. It must exist already. */
  readonly queue: string;
  /**
   * The queue's `delivery-limit`, which a client cannot read through AMQP. A message is replaced by
   * a fresh copy well before it reaches this limit, so that RabbitMQ does not drop it. Default 20,
   * as in RabbitMQ 4. Pass -1 if the queue has no limit.
   */
  readonly deliveryLimit?: number | undefined;
  /**
   * The server's `consumer_timeout`. It is used only to warn at start if a job could outlast it.
   * Pass `Infinity` if the timeout is off. Default 30 minutes.
   */
  readonly consumerTimeoutMs?: number | undefined;
  /**
   * The connection on which retries are published. Under a memory or disk alarm RabbitMQ blocks any
   * connection that publishes, so a separate one lets the worker go on consuming. Default: a second
   * connection that the worker opens, if the main connection has `recovery`, and otherwise the main
   * connection.
   */
  readonly retryConnection?: AmqpConnection | undefined;
}

const LOW_DELIVERY_LIMIT = 6;

/**
 * A message is copied long before the limit, so that many deliveries remain if the worker dies
 * again before the copy is confirmed.
 */
function maxRedeliveriesUnder(deliveryLimit: number): number {
  return deliveryLimit < 0 ? Infinity : deliveryLimit < LOW_DELIVERY_LIMIT ? 1 : 3;
}

/** Feeds a RabbitMQ queue to a consumer. Rejects if the queue is missing, or is a stream. */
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
    // This is refused if no message was ever delayed, since the delay exchange is then missing.
    await refusalOf(connection, (channel) => rebind(channel, queue));
    const channel = await connection.createChannel();
    // The event can be ignored until the subscription listens: a fault also rejects the call that
    // caused it.
    channel.on('error', () => {});
    await reportingIfSlow(channel.checkQueue(queue));
    await channel.prefetch(Math.min(settings.concurrency, 65_535));
    if (signal.aborted) await channel.close();
    return channel;
  }

  /** RabbitMQ takes a minute to refuse a call about a queue that it cannot reach. */
  function reportingIfSlow(call: Promise<unknown>): Promise<unknown> {
    const { brokerTimeoutMs, clock, report } = settings;
    const text = `"${queue}" has given no answer for ${brokerTimeoutMs} ms. Its node may be down.`;
    const deadline = new Deadline(brokerTimeoutMs, () => report(new Error(text)), clock);
    return call.finally(() => deadline.cancel());
  }

  async function subscribe(): Promise<void> {
    const channel = opened.pop() ?? (await unlessAborted(openChannel(), signal));
    const publisher = new AmqpPublisher(retries, settings);
    const parts = { ...settings, queue, channel, publisher, gate, supervisor, maxRedeliveries };
    await new Subscription({ ...parts, connection, mayCancel }).run();
  }

  async function openFirstChannel(): Promise<Channel> {
    const channel = await openChannel();
    try {
      await refuseStream(connection, queue);
      if (deliveryLimit >= 0) await requireRightToDelay(retryConnection ?? connection, queue);
      return channel;
    } catch (error) {
      await channel.close().catch(() => {});
      throw error;
    }
  }

  const opened = [await watchdog.during(openFirstChannel())];
  const mayCancel = !(await watchdog.during(isAutoDelete(connection, queue)));
  warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, settings);
  const running = supervisor.keepTrying(subscribe).then(() => gate.idle());
  return supervisor.worker(watchdog.during(running));
}

async function refuseStream(connection: AmqpConnection, queue: string): Promise<void> {
  if (!(await isStream(connection, queue))) return;
  throw new Error(
    `"${queue}" is a stream, which keeps no place for a worker, so jobs would be skipped. ` +
      'Use a quorum queue.',
  );
}

async function requireRightToDelay(connection: AmqpConnection, queue: string): Promise<void> {
  if (!(await lacksRightToDelay(connection, queue))) return;
  throw new Error(
    `This user may not declare "${queue}.delay.*", where retries wait. The worker would hold ` +
      'them, and each restart would bring them nearer to the delivery limit. Grant configure, ' +
      'write and read on those names, or pass deliveryLimit: -1 if the queue has no limit.',
  );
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
