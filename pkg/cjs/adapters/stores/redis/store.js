"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.redisStore = redisStore;
exports.storeOnRedis = storeOnRedis;
const options_js_1 = require("../../../options.js");
const store_js_1 = require("../../../store/store.js");
const connection_js_1 = require("./connection.js");
const jobs_js_1 = require("./jobs.js");
const letters_js_1 = require("./letters.js");
const payloads_js_1 = require("./payloads.js");
const read_js_1 = require("./read.js");
const script_js_1 = require("./script.js");
const status_js_1 = require("./status.js");
const write_js_1 = require("./write.js");
/**
 * Keeps job records in Redis. It has no `ctx.transaction` and no outbox. The client may be shared, as
 * with BullMQ, and stays the caller's to connect and to close.
 */
function redisStore(client, options = {}) {
    return storeOnRedis(client, options, { keyPrefix: '', checksSettings: true });
}
/** It fails on a replica and on a Redis that is full, and leaves nothing. */
const PROBE = (0, script_js_1.script)("redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");
const LEAVE_TOMBSTONE = (0, script_js_1.script)("goOnWhenFull() redis.call('ZADD', root .. 'tombstones', now, given)");
/** With more, Redis would idle while Node fills a batch, and Node while Redis runs it. */
const MOST_IN_A_BATCH = 32;
const CONTENTS_AT_ONCE = 20;
/** The command has its own `keyPrefix`, which not every client takes. Only its `migrate` checks the settings. */
function storeOnRedis(client, options, { keyPrefix, checksSettings }) {
    (0, options_js_1.optionalObject)(options, "redisStore's options", "{ prefix: 'billing' }");
    const { prefix = 'queue-contract', timeoutMs = 10_000, acceptDataLoss, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'redisStore');
    if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
        throw new TypeError('prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.');
    }
    (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1);
    (0, options_js_1.optionalType)(acceptDataLoss, 'boolean', 'acceptDataLoss');
    const redis = new connection_js_1.Connection(client, {
        root: `${keyPrefix}{${prefix}}:`,
        timeoutMs,
        checksSettings: checksSettings && !acceptDataLoss,
        waitsForReplica: !acceptDataLoss,
    });
    const probe = () => redis.write(PROBE, {});
    return (0, store_js_1.createStore)({
        mostInABatch: MOST_IN_A_BATCH,
        read: (wanted) => (0, read_js_1.read)(redis, wanted),
        write: (changes) => (0, write_js_1.write)(redis, changes),
        payloads: (0, payloads_js_1.payloadRecords)(redis),
        migrate: () => probe().then(() => []),
        probe,
        findJobs: (query) => (0, jobs_js_1.findJobs)(redis, query),
        findLetters: (selection, page) => (0, letters_js_1.findLetters)(redis, selection, page),
        groupLetters: (selection) => (0, letters_js_1.groupLetters)(redis, selection),
        readContents: (ids) => (0, read_js_1.inTurns)(ids, (some) => Promise.all(some.map((id) => (0, letters_js_1.readContent)(redis, id))), CONTENTS_AT_ONCE),
        readTrail: (of) => (0, jobs_js_1.readTrail)(redis, of),
        status: (query) => (0, status_js_1.status)(redis, query),
        outcomes: (query) => (0, status_js_1.outcomes)(redis, query),
        leaveTombstone: (hash) => redis.write(LEAVE_TOMBSTONE, hash),
        removeJobs: (jobs) => (0, jobs_js_1.removeJobs)(redis, jobs),
        removeExpired: (expiry) => (0, jobs_js_1.removeExpired)(redis, expiry),
    });
}
