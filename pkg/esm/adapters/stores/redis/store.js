import { optionalObject, optionalType, refuseUnknown, wholeNumber } from '../../../options.js';
import { createStore } from '../../../store/store.js';
import { Connection } from './connection.js';
import { findJobs, readTrail, removeExpired, removeJobs } from './jobs.js';
import { findLetters, groupLetters, readContent } from './letters.js';
import { payloadRecords } from './payloads.js';
import { inTurns, read } from './read.js';
import { script } from './script.js';
import { outcomes, status } from './status.js';
import { write } from './write.js';
/**
 * Keeps job records in Redis. It has no `ctx.transaction` and no outbox. The client may be shared, as
 * with BullMQ, and stays the caller's to connect and to close.
 */
export function redisStore(client, options = {}) {
    return storeOnRedis(client, options, { keyPrefix: '', checksSettings: true });
}
/** It fails on a replica and on a Redis that is full, and leaves nothing. */
const PROBE = script("redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");
const LEAVE_TOMBSTONE = script("goOnWhenFull() redis.call('ZADD', root .. 'tombstones', now, given)");
/** With more, Redis would idle while Node fills a batch, and Node while Redis runs it. */
const MOST_IN_A_BATCH = 32;
const CONTENTS_AT_ONCE = 20;
/** The command has its own `keyPrefix`, which not every client takes. Only its `migrate` checks the settings. */
export function storeOnRedis(client, options, { keyPrefix, checksSettings }) {
    optionalObject(options, "redisStore's options", "{ prefix: 'billing' }");
    const { prefix = 'queue-contract', timeoutMs = 10_000, acceptDataLoss, ...rest } = options;
    refuseUnknown(rest, 'redisStore');
    if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
        throw new TypeError('prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.');
    }
    wholeNumber(timeoutMs, 'timeoutMs', 1);
    optionalType(acceptDataLoss, 'boolean', 'acceptDataLoss');
    const redis = new Connection(client, {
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
        migrate: () => probe().then(() => []),
        probe,
        findJobs: (query) => findJobs(redis, query),
        findLetters: (selection, page) => findLetters(redis, selection, page),
        groupLetters: (selection) => groupLetters(redis, selection),
        readContents: (ids) => inTurns(ids, (some) => Promise.all(some.map((id) => readContent(redis, id))), CONTENTS_AT_ONCE),
        readTrail: (of) => readTrail(redis, of),
        status: (query) => status(redis, query),
        outcomes: (query) => outcomes(redis, query),
        leaveTombstone: (hash) => redis.write(LEAVE_TOMBSTONE, hash),
        removeJobs: (jobs) => removeJobs(redis, jobs),
        removeExpired: (expiry) => removeExpired(redis, expiry),
    });
}
