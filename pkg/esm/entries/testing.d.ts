import { Outcome, Consumer } from './consumer.js';
import { Transaction } from './consumer.js';
import { Transport, OutgoingMessage, TransportLimits } from './producer.js';
import { WorkerOptions, Worker } from '../shared/worker.js';
import { Store } from './postgres.js';
import { JobContext } from './consumer.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/offloads.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';

/** A message in a `memoryTransport`, with its current state. */
interface MemoryMessage {
    /** `m1` for the first message, `m2` for the second, and so on. */
    readonly id: string;
    readonly body: Buffer;
    /** The delay that the message was published with. */
    readonly delayMs: number;
    /** The kind of job, which a router uses to choose a handler. */
    readonly type: string | undefined;
    /** The `native` options that the message was published with. */
    readonly native: object | undefined;
    /** A message is `settled` once it is completed, a duplicate or dead-lettered. */
    readonly state: 'ready' | 'delayed' | 'in-flight' | 'settled';
    /** What the consumer answered to each delivery. */
    readonly outcomes: readonly Outcome[];
}
interface InjectOptions {
    /** How long the message waits before it is ready. Default 0. */
    readonly delayMs?: number | undefined;
    /** The kind of job, which a router uses to choose a handler. Default: none. */
    readonly type?: string | undefined;
}
/** A queue in this process, for tests. It delivers at least once, and does not deduplicate. */
interface MemoryTransport extends Transport {
    /** Every message that the queue has received, including settled ones, oldest first. */
    readonly messages: readonly MemoryMessage[];
    send(message: OutgoingMessage): Promise<{
        messageId: string;
    }>;
    /** Enqueues any bytes, as a producer with no contract might. */
    inject(body: string | Uint8Array, options?: InjectOptions): MemoryMessage;
    /** Enqueues a copy under a new id, as a producer's retry does. */
    duplicate(id: string): MemoryMessage;
    /** Holds a message back for `ms` from now. */
    delay(id: string, ms: number): void;
    /** Makes a message ready now, whatever its state, as a lost acknowledgement does. */
    redeliver(id: string): void;
    /** Hands one message to a consumer now, whatever its state, and acts on the outcome. */
    deliver<Result>(id: string, consumer: Consumer<Result>): Promise<Outcome<Result>>;
    /**
     * Resolves once every message is settled. Rejects if that takes longer than `timeoutMs` (default
     * 30 s).
     */
    drained(options?: {
        readonly timeoutMs?: number | undefined;
    }): Promise<void>;
}
/**
 * Makes an in-memory queue for tests. `limits` imitates a broker's limits, such as
 * `{ maxDelayMs: 900_000 }`. By default there are none.
 */
declare function memoryTransport(limits?: TransportLimits): MemoryTransport;

/** Feeds an in-memory queue to a consumer. It takes the options that all brokers' workers share. */
declare function memoryWorker(queue: MemoryTransport, options: WorkerOptions): Promise<Worker>;

/** The options of `memoryStore`. */
interface MemoryStoreOptions {
    /**
     * The store's clock, which decides when leases, backoffs and payloads expire. Pass your own to
     * move time forward in a test. Default `Date.now`.
     */
    readonly now?: (() => number | Date) | undefined;
}
/**
 * Makes a store that keeps its records in memory, for tests. It does not support `ctx.transaction`.
 */
declare function memoryStore(options?: MemoryStoreOptions): Store;

/**
 * The options of `testContext`. By default `attempt` is 1, `version` is undefined, `delivery` is
 * empty and `signal` never aborts.
 */
interface TestContextOptions extends Partial<Pick<JobContext, 'attempt' | 'version' | 'delivery' | 'signal'>> {
    /**
     * The results of steps that an earlier attempt finished, by name. Those steps' functions are not
     * called. Default: none.
     */
    readonly steps?: Readonly<Record<string, unknown>> | undefined;
    /**
     * What `ctx.transaction` passes to its function, such as a `pg` client or a mock. Default:
     * `ctx.transaction` rejects.
     */
    readonly transaction?: Transaction | undefined;
}
/** A handler's `ctx` that also lets a test see what the handler did with it. */
interface TestContext extends JobContext {
    /** The results of the finished steps, by name. */
    readonly steps: Readonly<Record<string, unknown>>;
    /** The result that was passed to `ctx.completeIn`, if it was called. The call writes nothing. */
    readonly completion: {
        readonly result: unknown;
    } | undefined;
    /**
     * The error of an uncertain or a repeated step. A consumer dead-letters such a job even if the
     * handler catches that error.
     */
    readonly failure: Error | undefined;
}
/** Makes a `ctx` for unit-testing a handler, with no consumer and no store. */
declare function testContext(options?: TestContextOptions): TestContext;

export { Worker, memoryStore, memoryTransport, memoryWorker, testContext };
export type { MemoryMessage, MemoryStoreOptions, MemoryTransport, TestContext, TestContextOptions };
