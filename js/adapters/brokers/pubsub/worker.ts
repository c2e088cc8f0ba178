import type { PubSub, protos } from '@google-cloud/pubsub';
import { sleep } from '../../../clock.js';
import { unlessAborted } from '../../../deadline.js';
import { checkName, wholeNumber } from '../../../options.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import type { RetryPolicy } from '../../../transport/delivery.js';
import { Lanes } from '../../../transport/lanes.js';
import { Supervisor } from '../../../transport/supervisor.js';
import {
  deliveriesFor,
  type Worker,
  type WorkerOptions,
  warnOfSetting,
  workerSettings,
} from '../../../transport/worker.js';
import {
  checkPubSub,
  codeOf,
  DEADLINE_EXCEEDED,
  ifPermitted,
  ONE_TRY,
  PubsubConnection,
} from './connection.js';
import { Leases } from './leases.js';
import { deliveryOf, LONGEST_DELAY_MS, notBeforeOf } from './message.js';
import { dropsMessages } from './transport.js';

/** The options of `pubsubWorker`. */
export interface PubsubWorkerOptions extends WorkerOptions {
  /**
   * The pull subscription to consume, as a short name or as `projects/…/subscriptions/…`. It must
   * exist already.
   */
  readonly subscription: string;
  /**
   * How long Pub/Sub waits after a worker has died before it delivers that worker's messages again,
   * rounded up to whole seconds. A live worker keeps extending the deadline. Default: the
   * consumer's `leaseMs`. The maximum is 10 minutes.
   */
  readonly ackDeadlineMs?: number | undefined;
}

type Pulled = protos.google.pubsub.v1.IPullResponse;

const LONGEST_DEADLINE_MS = 600_000;
const LONG_POLL_MS = 20_000;
const MOST_IN_A_PULL = 1_000;
const PAUSE_WHILE_FULL_MS = 100;

/**
 * Feeds a Pub/Sub subscription to a consumer. A message that is to be retried stays with this
 * worker, so Pub/Sub does not count the retry as a delivery attempt. Rejects if there is no such
 * subscription.
 */
export async function pubsubWorker(pubsub: PubSub, options: PubsubWorkerOptions): Promise<Worker> {
  const defaultDeadlineMs = Math.min(options.consumer?.leaseMs, LONGEST_DEADLINE_MS);
  const { subscription: name, ackDeadlineMs = defaultDeadlineMs, ...shared } = options;
  const settings = workerSettings(shared);
  const { consumer, clock } = settings;
  checkPubSub(pubsub);
  checkName(name, 'subscription');
  wholeNumber(ackDeadlineMs, 'ackDeadlineMs', 1, LONGEST_DEADLINE_MS);
  const connection = new PubsubConnection(pubsub, settings);
  const subscription = await connection.fullName('subscriptions', name);
  const deadlineSeconds = Math.ceil(ackDeadlineMs / 1000);
  const leases = new Leases({ ...settings, connection, subscription, deadlineSeconds });
  const gate = new ConcurrencyGate(settings);
  const supervisor = new Supervisor(settings);
  const lanes = new Lanes(settings, gate, supervisor);
  const signal = supervisor.stopping;

  /**
   * Long-polls for messages. A pull that finds nothing looks the same as a silent connection. So
   * after a pull times out, a call that always gets an answer tests the connection.
   */
  async function pull(maxMessages: number): Promise<Pulled> {
    const subscriber = await connection.call(async (clients) => {
      await clients.subscriber.initialize();
      return clients.subscriber;
    });
    if (signal.aborted) return {};
    const headers = { 'x-goog-request-params': `subscription=${encodeURIComponent(subscription)}` };
    // `subscriber.pull` makes this same call, but does not expose `cancel`.
    const call: Promise<[Pulled]> & { cancel(): void } = subscriber.innerApiCalls.pull(
      { subscription, maxMessages },
      // The server must know the deadline. Google's emulator goes on handing messages to a pull that
      // was only cancelled.
      { ...ONE_TRY, timeout: LONG_POLL_MS, otherArgs: { headers } },
    );
    try {
      return (await unlessAborted(call, signal))[0];
    } catch (error) {
      if (!signal.aborted && codeOf(error) !== DEADLINE_EXCEEDED) throw error;
      call.cancel();
      if (!signal.aborted) await unlessAborted(describe(connection, subscription), signal);
      return {};
    }
  }

  async function poll(): Promise<void> {
    const room = await gate.room();
    await consumer.ready({ signal });
    if (leases.isFull || signal.aborted) return sleep(PAUSE_WHILE_FULL_MS, { signal, clock });
    const { receivedMessages } = await pull(Math.min(room, MOST_IN_A_PULL));
    const received = new Map(receivedMessages?.map((it) => [it.ackId as string, it.message ?? {}]));
    leases.take(new Map(Array.from(received, ([ackId, { data }]) => [ackId, data?.length ?? 0])));
    for (const [ackId, message] of received) {
      const { orderingKey, messageId, data } = message;
      lanes.add(orderingKey ? `key ${orderingKey}` : `id ${messageId}`, {
        released: signal,
        delayMs: Math.min(notBeforeOf(message) - clock.now(), LONGEST_DELAY_MS),
        read: () => [data, deliveryOf(message, name)],
        settle: () => leases.acknowledge(ackId),
      });
    }
  }

  await checkSubscription(connection, subscription, consumer.retry).catch(async (error) => {
    await connection.close();
    throw error;
  });
  const idle = new AbortController();
  void supervisor.keepTrying(poll).then(() => gate.idle().then(() => idle.abort()));
  return supervisor.worker(leases.keepUntil(idle.signal).then(() => connection.close()));
}

async function describe(connection: PubsubConnection, subscription: string) {
  const call = connection.call((clients, options) =>
    clients.subscriber.getSubscription({ subscription }, options),
  );
  return (await ifPermitted(call))?.[0];
}

/**
 * Throws if the subscription's dead-letter topic would drop messages. Warns if Pub/Sub could give
 * up on a job before the consumer's retry policy does.
 */
async function checkSubscription(connection: PubsubConnection, name: string, retry: RetryPolicy) {
  const details = await describe(connection, name);
  if (!details) {
    return warnOfSetting(
      `The dead-letter policy and retention of "${name}" were not checked: this role lacks pubsub.subscriptions.get.`,
    );
  }
  if (details.topic === '_deleted-topic_') {
    warnOfSetting(
      `The topic of "${name}" has been deleted, so it gets no new message, even from a new topic of that name. Once it is drained, make it again.`,
    );
  }
  const { deadLetterTopic, maxDeliveryAttempts } = details.deadLetterPolicy ?? {};
  if (deadLetterTopic && (await dropsMessages(connection, deadLetterTopic))) {
    throw new Error(
      `"${name}" forwards messages to "${deadLetterTopic}", which has no subscription and would drop them. Create one, or remove the dead-letter policy.`,
    );
  }
  const [allowed, needed] = [maxDeliveryAttempts || 5, deliveriesFor(retry.maxAttempts)];
  if (deadLetterTopic && allowed < needed) {
    warnOfSetting(
      `"${name}" forwards a message after ${allowed} deliveries, which restarts can use up before its ${retry.maxAttempts} attempts are spent. Set maxDeliveryAttempts to at least ${needed}.`,
    );
  }
  const retentionMs = Number(details.messageRetentionDuration?.seconds) * 1000;
  if (retentionMs <= retry.maxAgeMs) {
    warnOfSetting(
      `"${name}" deletes messages after ${retentionMs} ms, and a job may be retried for ${retry.maxAgeMs} ms. Raise its retention, or lower retry.maxAgeMs.`,
    );
  }
}
