import type { Channel } from 'amqplib';
import type { Intake } from '../worker/intake.js';
import type { WorkerSettings } from '../worker/worker.js';
import { type Connection } from './publisher.js';
interface Parts extends WorkerSettings {
    readonly queue: string;
    readonly connection: Connection;
    readonly channel: Channel;
    readonly intake: Intake;
}
/** A worker's life on one channel. Whatever is unsettled when the channel closes is redelivered. */
export declare class Subscription {
    #private;
    constructor(parts: Parts, stopping: AbortSignal);
    /** Consumes whenever the consumer is ready. It ends by throwing why it can go no further. */
    run(): Promise<never>;
}
export {};
