import { Job, Queue, JobsOptions, WorkerOptions as WorkerOptions$1, ConnectionOptions } from 'bullmq';
import { JobContext } from './consumer.js';
import { CatalogOptions, CommonOptions, SharedJobOptions } from '../shared/router.js';
import { Handlers } from './consumer.js';
import { Consumer } from './consumer.js';
import { Transport } from './producer.js';
import { BrokerTimeoutOptions, WorkerOptions, Worker } from '../shared/worker.js';
export { RateLimit, StopOptions } from '../shared/worker.js';
import '../shared/catalog-types.js';
import '../shared/contract-types.js';
import '../shared/envelope.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/store.js';
import '../shared/offloads.js';

/** A handler's `ctx` on BullMQ: the usual context, with BullMQ's own job and lock token. */
interface BullmqContext extends JobContext {
    /** BullMQ's job, for calls such as `job.updateProgress`. */
    readonly job: Job;
    /** The job's lock token, which calls such as `job.moveToDelayed` need. */
    readonly token: string | undefined;
}

type Processor = (job: Job, token?: string, signal?: AbortSignal) => Promise<unknown>;

/** The options of `bullmqProcessor` for a consumer. */
interface BullmqProcessorOptions {
    /**
     * Stores the handler's result as every job's return value in Redis, where erasure cannot reach
     * it. Default false: of the jobs that have a record, only a child in a flow returns its result.
     * The rest return the outcome's status, such as `'completed'`.
     */
    readonly returnResults?: boolean | undefined;
    /**
     * Called when a call to Redis fails, as when a job cannot be delayed. Such a job stalls, and
     * BullMQ delivers it again. Default: a process warning.
     */
    readonly onError?: ((error: Error) => void) | undefined;
}
/** The handlers of a catalog whose jobs come from BullMQ. */
type BullmqHandlers<Messages> = Handlers<Messages, BullmqContext>;
/**
 * The options of `bullmqProcessor` for a catalog. Without a `store`, only `catalog`, `types`,
 * `handlers`, `timeoutMs`, `isTerminal` and `offload` are allowed.
 */
interface BullmqCatalogOptions<Messages, Types extends keyof Messages = keyof Messages> extends CatalogOptions<Messages, Types, BullmqContext>, Partial<Omit<CommonOptions, 'envelope'>>, SharedJobOptions<NoInfer<Messages[Types]>>, Pick<BullmqProcessorOptions, 'returnResults'> {
    /**
     * The types whose jobs get a record in the store. Jobs of the other types are only checked and
     * handled, and BullMQ alone retries them. Default: all types.
     */
    readonly recorded?: readonly NoInfer<Types>[] | undefined;
}
/**
 * Makes a processor for BullMQ's own `Worker`, or for the `process` method of a NestJS
 * `WorkerHost`. Given a catalog, the processor checks each job against the contract for the job's
 * name, and calls that type's handler. Given a consumer, it passes every job to the consumer.
 */
declare function bullmqProcessor<Messages, Types extends keyof Messages = keyof Messages>(first: BullmqCatalogOptions<Messages, Types> | Consumer, second?: BullmqProcessorOptions): Processor;

/** The options of `bullmqTransport`. */
interface BullmqTransportOptions extends BrokerTimeoutOptions {
    /** The name of a job whose message has no `type`. Default: the queue's name. */
    readonly jobName?: string | undefined;
}
/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
declare function bullmqTransport(queue: Pick<Queue, 'name' | 'defaultJobOptions' | 'addBulk'> & Partial<Pick<Queue, 'add' | 'getJob'>>, options?: BullmqTransportOptions): Transport<JobsOptions>;

/** The options of `bullmqWorker`. */
interface BullmqWorkerOptions extends WorkerOptions {
    /** The name of the BullMQ queue to consume. */
    readonly queue: string;
    /**
     * BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. An
     * unknown name is refused. Default: BullMQ's defaults, except that `maximumRateLimitDelay` is 1
     * s.
     */
    readonly settings?: Omit<WorkerOptions$1, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'> | undefined;
    /**
     * Stores the handler's result as every job's return value in Redis, where erasure cannot reach
     * it. Default false: only a child in a flow returns its result, and other jobs return the
     * outcome's status, such as `'completed'`.
     */
    readonly returnResults?: boolean | undefined;
}
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
declare function bullmqWorker(connection: ConnectionOptions, options: BullmqWorkerOptions): Promise<Worker>;

export { Worker, bullmqProcessor, bullmqTransport, bullmqWorker };
export type { BullmqCatalogOptions, BullmqContext, BullmqHandlers, BullmqProcessorOptions, BullmqTransportOptions, BullmqWorkerOptions };
