import type { ChannelModel } from 'amqplib';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';
/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
export type Connection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;
export declare function requireConnection(connection: Connection, what?: string): void;
/** Under a memory or disk alarm, RabbitMQ stops reading from a connection that has published. */
export declare function isBlocked(connection: Connection): boolean;
export declare const BLOCKED = "RabbitMQ has blocked the connection, because of a memory or disk alarm.";
/** On silence it fails the socket as the network would, which starts amqplib's recovery. */
export declare function amqpWatchdog(connection: Connection, timing: Timing, report?: (error: Error) => void): Watchdog;
/** A connection to publish on, and what to call when done with it. */
export type ConnectionSource = () => Promise<{
    connection: Connection;
    release(): void;
}>;
export declare function sharing(connection: Connection): ConnectionSource;
/** Opens connections with the address and credentials of one that recovers. Others keep neither. */
export declare function siblingsOf(connection: Connection, timing: Timing): ConnectionSource | undefined;
