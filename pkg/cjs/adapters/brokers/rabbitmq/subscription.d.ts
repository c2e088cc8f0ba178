import type { Channel } from 'amqplib';
import type { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { type WorkerSettings } from '../../../transport/worker.js';
import type { Publisher } from './publisher.js';
interface Parts extends WorkerSettings {
    readonly queue: string;
    readonly channel: Channel;
    /** Has a channel of its own, so that a refused retry does not end the subscription. */
    readonly publisher: Publisher;
    readonly gate: ConcurrencyGate;
    /** After this many redeliveries a message is replaced by a copy, whose count starts again. */
    readonly maxRedeliveries: number;
}
/** A worker's life on one channel. Whatever is unsettled when the channel closes is redelivered. */
export declare class Subscription {
    #private;
    constructor(parts: Parts, stopping: AbortSignal);
    /** Consumes whenever the consumer is ready. It ends by throwing why it can go no further. */
    run(): Promise<never>;
}
export {};
