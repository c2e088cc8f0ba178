import { PubSub } from '@google-cloud/pubsub';
import { Transport } from './producer.js';
import { BrokerTimeoutOptions, WorkerOptions, Worker } from '../shared/worker.js';
export { RateLimit, StopOptions } from '../shared/worker.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';

/** Pub/Sub's own settings for one message, given as the `native` option of a publish. */
interface PubsubMessageOptions {
    /**
     * Messages with the same ordering key are handled in order, if the subscription has ordering
     * enabled. Default: a hash of the producer's `groupId`, or else of the message's subject, or else
     * no key. A delayed message does not get its subject's key.
     */
    readonly orderingKey?: string | undefined;
    /**
     * Extra attributes. They replace any of this package's attributes with the same name. Default:
     * none.
     */
    readonly attributes?: Readonly<Record<string, string>> | undefined;
}

/** The options of `pubsubTransport`. */
interface PubsubTransportOptions extends BrokerTimeoutOptions {
    /**
     * The topic to publish to, as a short name or as `projects/…/topics/…`. It must exist, and have a
     * subscription or retain messages itself.
     */
    readonly topic: string;
}
/**
 * A transport to one Pub/Sub topic. It has a connection of its own, so close it when you are done.
 */
interface PubsubTransport extends Transport<PubsubMessageOptions> {
    /** Closes the connection, which is opened on the first send. A later send opens another. */
    close(): Promise<void>;
}
/**
 * Makes a transport that publishes to a Pub/Sub topic. It refuses to publish to a topic that has no
 * subscription and no retention, because Pub/Sub would drop every message.
 */
declare function pubsubTransport(pubsub: PubSub, options: PubsubTransportOptions): PubsubTransport;

/** The options of `pubsubWorker`. */
interface PubsubWorkerOptions extends WorkerOptions {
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
/**
 * Feeds a Pub/Sub subscription to a consumer. A message that is to be retried stays with this
 * worker, so Pub/Sub does not count the retry as a delivery attempt. Rejects if there is no such
 * subscription.
 */
declare function pubsubWorker(pubsub: PubSub, options: PubsubWorkerOptions): Promise<Worker>;

export { Worker, pubsubTransport, pubsubWorker };
export type { PubsubMessageOptions, PubsubTransport, PubsubTransportOptions, PubsubWorkerOptions };
