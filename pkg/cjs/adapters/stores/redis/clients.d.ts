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
    reconnect(): unknown;
}
interface ScriptCall {
    readonly by: 'sha' | 'text';
    readonly script: string;
    /** The client puts its own `keyPrefix` before these. */
    readonly keys: string[];
    readonly args: Argument[];
}
export interface Driver {
    /** Strings come back as Buffers. */
    evaluate(call: ScriptCall): Promise<unknown>;
    /** WAIT speaks of its own connection's writes, so the two go out together. It returns both replies. */
    evaluateAndWait(call: ScriptCall, waitMs: number): Promise<unknown[]>;
    links(): Link[];
    /** Hears why connecting fails, without taking the place of the owner's `error` listener. */
    onConnectionError(listener: (error: unknown) => void): void;
}
export declare function driverOf(client: IoRedis | NodeRedis): Driver;
export {};
