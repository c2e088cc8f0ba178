import { optionalObject, optionalType, refuseUnknown, wholeNumber } from '../../../options.js';
import { createStore, type Store } from '../../../store/store.js';
import type { IoRedis, NodeRedis } from './clients.js';
import { RedisConnection } from './connection.js';
import { findJobs, findMentions, readTrail, removeExpired, removeJobs } from './jobs.js';
import { findLetterIds, findLetters, groupLetters, readContent } from './letters.js';
import { offloadRecords } from './offloads.js';
import { payloadRecords } from './payloads.js';
import { pulseRecords } from './pulses.js';
import { inTurns, read } from './read.js';
import { script } from './script.js';
import { outcomes, status } from './status.js';
import { write } from './write.js';

/** The options of `redisStore`. */
export interface RedisStoreOptions {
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
export function redisStore(client: IoRedis | NodeRedis, options: RedisStoreOptions = {}): Store {
  return storeOnRedis(client, options, { keyPrefix: '', checksSettings: true });
}

/** A write that leaves nothing behind. It fails on a replica, and on a Redis that is full. */
const PROBE = script("redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");
const LEAVE_TOMBSTONE = script(
  "goOnWhenFull() redis.call('ZADD', root .. 'tombstones', now, given)",
);

/** With larger batches, Redis would sit idle while Node fills one, and Node while Redis runs it. */
const MOST_IN_A_BATCH = 32;
const CONTENTS_AT_ONCE = 20;

/**
 * `redisStore` with two more settings for the CLI. The CLI adds its own `keyPrefix` here, because
 * not every client supports one. It checks Redis's durability settings only for `migrate`.
 */
export function storeOnRedis(
  client: IoRedis | NodeRedis,
  options: RedisStoreOptions,
  { keyPrefix, checksSettings }: { keyPrefix: string; checksSettings: boolean },
): Store {
  optionalObject(options, "redisStore's options", "{ prefix: 'billing' }");
  const { prefix = 'queue-contract', timeoutMs = 10_000, acceptDataLoss, ...rest } = options;
  refuseUnknown(rest, 'redisStore');
  if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
    throw new TypeError(
      'prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.',
    );
  }
  wholeNumber(timeoutMs, 'timeoutMs', 1);
  optionalType(acceptDataLoss, 'boolean', 'acceptDataLoss');
  const redis = new RedisConnection(client, {
    root: `${keyPrefix}{${prefix}}:`,
    timeoutMs,
    checksSettings: checksSettings && !acceptDataLoss,
    waitsForReplica: !acceptDataLoss,
  });
  const probe = () => redis.write(PROBE, {});
  return createStore({
    mostInABatch: MOST_IN_A_BATCH,
    read: (wanted) => read(redis, wanted),
    write: (changes) => write(redis, changes),
    payloads: payloadRecords(redis),
    pulses: pulseRecords(redis),
    offloads: offloadRecords(redis),
    migrate: () => probe().then(() => []),
    probe,
    findJobs: (query) => findJobs(redis, query),
    findLetters: (selection, page) => findLetters(redis, selection, page),
    findLetterIds: (selection) => findLetterIds(redis, selection),
    findMentions: (text, most) => findMentions(redis, text, most),
    groupLetters: (selection) => groupLetters(redis, selection),
    readContents: (ids) =>
      inTurns(
        ids,
        (some) => Promise.all(some.map((id) => readContent(redis, id))),
        CONTENTS_AT_ONCE,
      ),
    readTrail: (of) => readTrail(redis, of),
    status: (query) => status(redis, query),
    outcomes: (query) => outcomes(redis, query),
    leaveTombstone: (hash) => redis.write(LEAVE_TOMBSTONE, hash),
    removeJobs: (jobs) => removeJobs(redis, jobs),
    removeExpired: (expiry) => removeExpired(redis, expiry),
  });
}
