import type { Options } from 'amqplib';
import { type Transport } from '../../../transport/transport.js';
import { type BrokerTimeoutOptions } from '../../../transport/watchdog.js';
import { type Connection } from './connection.js';
/** Where messages go. Only those sent straight to a queue can be delayed. */
export type RabbitmqTransportOptions = BrokerTimeoutOptions & ({
    readonly queue: string;
    readonly exchange?: undefined;
    readonly routingKey?: undefined;
} | {
    readonly exchange: string;
    readonly routingKey: string;
    readonly queue?: undefined;
});
/** Publishes on one confirm channel, which opens with the first message and ends with the connection. */
export declare function rabbitmqTransport(connection: Connection, options: RabbitmqTransportOptions): Transport<Options.Publish>;
