/** A `Redis` or a `Cluster` of ioredis. */
export interface IoRedis {
    readonly status: string;
    callBuffer: unknown;
}
/** A client or a cluster of node-redis, from version 5. */
export interface NodeRedis {
    readonly isOpen: boolean;
    withCommandOptions: unknown;
}
export type Argument = string | Buffer;
/** One connection to one server. */
export interface Link {
    ping(): Promise<unknown>;
    /** Closes the socket, and has the client open another. */
    reconnect(): void;
}
export interface Driver {
    /** Strings come back as Buffers. The client puts its own `keyPrefix` before the keys. */
    evaluate(by: 'sha' | 'text', script: string, keys: string[], args: Argument[]): Promise<unknown>;
    links(): Link[];
    /** Calls back at once if the client is connected, and otherwise when it is. */
    whenReady(callback: () => void): void;
    /** Hears why connecting fails, without taking the place of the owner's `error` listener. */
    onConnectionError(listener: (error: unknown) => void): void;
}
export declare function driverOf(client: IoRedis | NodeRedis): Driver;
