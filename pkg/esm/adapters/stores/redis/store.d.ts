import { type Store } from '../../../store/store.js';
import type { IoRedis, NodeRedis } from './clients.js';
export interface RedisStoreOptions {
    /** Every key starts with `{prefix}:`, after any `keyPrefix` of the client. Default `queue-contract`. */
    readonly prefix?: string | undefined;
    /**
     * How long Redis may take to answer a call, which has no effect if it arrives later. A connection
     * that then answers no PING in as long is replaced. Default 10 s.
     */
    readonly timeoutMs?: number | undefined;
    /**
     * Lets the store run on a Redis without an append-only file, or one that may evict its keys, and
     * stops it from waiting for a replica. A job whose record is lost runs again. Default false.
     */
    readonly acceptDataLoss?: boolean | undefined;
}
/**
 * Keeps job records in Redis. It has no `ctx.transaction` and no outbox. The client may be shared, as
 * with BullMQ, and stays the caller's to connect and to close.
 */
export declare function redisStore(client: IoRedis | NodeRedis, options?: RedisStoreOptions): Store;
/** The command has its own `keyPrefix`, which not every client takes. Only its `migrate` checks the settings. */
export declare function storeOnRedis(client: IoRedis | NodeRedis, options: RedisStoreOptions, { keyPrefix, checksSettings }: {
    keyPrefix: string;
    checksSettings: boolean;
}): Store;
