import { Store } from '../shared/store.js';
export { ActionOptions, Activity, ConsumerHealth, ConsumerStatus, Correction, DeadLetter, DeadLetterFilter, DeadLetterGroup, DeadLetterState, Erased, HistoryEvent, JobHistory, MigrationProgress, OutcomeCounts, Pruned, RedriveReport, Resolution, ResolveReport, Retention, SearchResult } from '../shared/store.js';
export { StoreError } from '../shared/errors2.js';
export { CorrectionError } from '../shared/correction-error.js';
import '../shared/transport.js';
import '../shared/offloads.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';

/** A `Redis` or a `Cluster` of ioredis. */
interface IoRedis {
    readonly status: string;
    callBuffer: unknown;
}
/** A client or a cluster of node-redis, from version 5. */
interface NodeRedis {
    readonly isOpen: boolean;
    withCommandOptions: unknown;
}

/** The options of `redisStore`. */
interface RedisStoreOptions {
    /**
     * Every key starts with `{prefix}:`, after any `keyPrefix` of the client. Stores with different
     * prefixes share nothing. Default `queue-contract`.
     */
    readonly prefix?: string | undefined;
    /**
     * How long Redis may take to answer a call. A call that reaches Redis later than this has no
     * effect. After a timeout the connection is pinged, and it is replaced if the ping times out too.
     * Default 10 s.
     */
    readonly timeoutMs?: number | undefined;
    /**
     * Lets the store run on a Redis that has no append-only file or that may evict keys. It also
     * stops the store from waiting for a replica. A job whose record is lost runs again. Default
     * false: the store refuses such a Redis.
     */
    readonly acceptDataLoss?: boolean | undefined;
}
/**
 * Makes a store that keeps its records in Redis. It supports neither `ctx.transaction` nor an
 * outbox. The client may be shared, for example with BullMQ. You connect and close the client
 * yourself.
 */
declare function redisStore(client: IoRedis | NodeRedis, options?: RedisStoreOptions): Store;

export { Store, redisStore };
export type { RedisStoreOptions };
