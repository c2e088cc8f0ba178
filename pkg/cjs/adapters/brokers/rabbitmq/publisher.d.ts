import type { ConfirmChannel, Options } from 'amqplib';
import type { Timing } from '../../../transport/watchdog.js';
import { type ConnectionSource } from './connection.js';
export interface Publication {
    readonly exchange: string;
    readonly routingKey: string;
    readonly body: Buffer;
    readonly properties: Options.Publish;
    /** What must be declared first. Publications to one exchange share it for a while. */
    readonly declare?: (channel: ConfirmChannel) => Promise<void>;
}
/** Publishes persistent, mandatory and confirmed messages, on a channel that it reopens. */
export declare class Publisher {
    #private;
    constructor(source: ConnectionSource, timing: Timing);
    get isBlocked(): boolean;
    /** Resolves once a queue has the message, and otherwise rejects with a `TransportError`. */
    publish(publication: Publication): Promise<void>;
    /** Does not wait for a channel that is still opening: its connection may be down for long. */
    close(): void;
}
