import type { Transport } from '../producer/transport.js';
import { type Connection } from './publisher.js';
/** Where messages go. Only those sent straight to a queue can be delayed. */
export type RabbitmqTransportOptions = {
    readonly queue: string;
    readonly exchange?: undefined;
    readonly routingKey?: undefined;
} | {
    readonly exchange: string;
    readonly routingKey: string;
    readonly queue?: undefined;
};
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
export declare function rabbitmqTransport(connection: Connection, options: RabbitmqTransportOptions): Transport;
