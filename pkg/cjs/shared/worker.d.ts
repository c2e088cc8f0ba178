import { Consumer } from './delivery.js';

interface BrokerTimeoutOptions {
    /** How long the broker may take to answer before its connection counts as lost. Default 15 s. */
    readonly brokerTimeoutMs?: number | undefined;
}

/** At most `max` messages are started in `perMs` milliseconds. */
interface RateLimit {
    readonly max: number;
    readonly perMs: number;
}
/** What every worker takes, whatever its broker. */
interface WorkerOptions extends BrokerTimeoutOptions {
    /** Processes each message. Make it with `createConsumer` or `createRouter`. */
    readonly consumer: Consumer;
    /** How many messages this worker handles at once. Default 1. */
    readonly concurrency?: number | undefined;
    /**
     * Limits how fast messages are started. On BullMQ the limit applies to the whole queue, and on
     * other brokers to this worker alone. Default: no limit.
     */
    readonly rateLimit?: RateLimit | undefined;
    /**
     * Called for trouble with the broker, such as a lost connection. The worker carries on. A
     * handler's failures are outcomes, and are not reported here. Default: `process.emitWarning`.
     */
    readonly onError?: ((error: Error) => void) | undefined;
}
/** A running worker, which takes messages from a broker and passes them to a consumer. */
interface Worker {
    /**
     * Takes no more messages, and resolves once those that have started are settled. It leaves the
     * caller's client open, and may be called again.
     */
    stop(options?: StopOptions): Promise<void>;
}
/** The options of `worker.stop`. */
interface StopOptions {
    /**
     * How long to wait for running handlers. After that their signals abort, and their jobs go back
     * to the queue without using up an attempt. Default: as long as they take.
     */
    readonly timeoutMs?: number | undefined;
}

export type { BrokerTimeoutOptions, RateLimit, StopOptions, Worker, WorkerOptions };
