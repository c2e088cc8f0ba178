"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.redisStore = redisStore;
exports.storeOnRedis = storeOnRedis;
const options_js_1 = require("../../options.js");
const store_js_1 = require("../../store/store.js");
const claims_js_1 = require("./claims.js");
const connection_js_1 = require("./connection.js");
const dead_letters_js_1 = require("./dead-letters.js");
const durability_js_1 = require("./durability.js");
const erase_js_1 = require("./erase.js");
const history_js_1 = require("./history.js");
const payloads_js_1 = require("./payloads.js");
const prune_js_1 = require("./prune.js");
const script_js_1 = require("./script.js");
const settlements_js_1 = require("./settlements.js");
const status_js_1 = require("./status.js");
const steps_js_1 = require("./steps.js");
/**
 * Keeps job records in Redis. It has no `ctx.transaction` and no outbox. The client may be shared, as
 * with BullMQ, and stays the caller's to connect and to close.
 */
function redisStore(client, options = {}) {
    return storeOnRedis(client, options, { keyPrefix: '', warnsAtStart: true });
}
/** It fails on a replica and on a Redis that is full, and leaves nothing. */
const PROBE = (0, script_js_1.script)([], "redis.call('SET', KEYS[2], '') redis.call('DEL', KEYS[2])");
/** The command has its own `keyPrefix`, which not every client takes, and warns only in `migrate`. */
function storeOnRedis(client, options, { keyPrefix, warnsAtStart }) {
    (0, options_js_1.optionalObject)(options, "redisStore's options", "{ prefix: 'billing' }");
    const { prefix = 'queue-contract', timeoutMs = 10_000, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'redisStore');
    if (typeof prefix !== 'string' || !/^[\w.:-]{1,100}$/.test(prefix)) {
        throw new TypeError('prefix must be 1 to 100 letters, digits, _, ., : and -. The store puts the braces of a hash tag around it.');
    }
    (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1);
    const redis = new connection_js_1.Connection(client, { root: `${keyPrefix}{${prefix}}:`, timeoutMs });
    let checked;
    // If Redis cannot be asked now, the next claim asks again.
    const checkOnce = () => (checked ??= (0, durability_js_1.warnOfLosses)(redis).catch(() => {
        checked = undefined;
    }));
    if (warnsAtStart)
        redis.whenReady(checkOnce);
    return (0, store_js_1.createStore)({
        jobs: {
            probe: () => redis.run(PROBE, {}),
            claim(command) {
                void checkOnce();
                return (0, claims_js_1.claim)(redis, command);
            },
            renew: claims_js_1.renew.bind(null, redis),
            complete: (command) => (0, settlements_js_1.settle)(redis, command),
            retry: (command) => (0, settlements_js_1.settle)(redis, command),
            defer: (command) => (0, settlements_js_1.settle)(redis, command),
            deadLetter: settlements_js_1.deadLetter.bind(null, redis),
            note: settlements_js_1.note.bind(null, redis),
            hasEnded: claims_js_1.hasEnded.bind(null, redis),
            beginStep: steps_js_1.beginStep.bind(null, redis),
            finishStep: steps_js_1.finishStep.bind(null, redis),
            cancelStep: steps_js_1.cancelStep.bind(null, redis),
        },
        deadLetters: (0, dead_letters_js_1.deadLetterRecords)(redis),
        payloads: (0, payloads_js_1.payloadRecords)(redis),
        async migrate() {
            await redis.run(PROBE, {});
            await checkOnce();
            return [];
        },
        history: history_js_1.history.bind(null, redis),
        subjectHistory: history_js_1.subjectHistory.bind(null, redis),
        status: status_js_1.status.bind(null, redis),
        outcomes: status_js_1.outcomes.bind(null, redis),
        erase: erase_js_1.erase.bind(null, redis),
        prune: prune_js_1.prune.bind(null, redis),
    });
}
