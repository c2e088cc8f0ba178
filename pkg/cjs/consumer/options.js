"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.commonSettings = commonSettings;
exports.consumerSettings = consumerSettings;
const envelope_js_1 = require("../boundary/envelope.js");
const index_js_1 = require("../index.js");
const options_js_1 = require("../options.js");
function commonSettings(options, call) {
    const { name, store, envelope, onAudit, onError, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, call);
    (0, options_js_1.checkName)(name, 'name');
    if (!store?.['~records']) {
        throw new TypeError('store must come from postgresStore(), redisStore(), memoryStore() or createStore().');
    }
    (0, options_js_1.optionalFunction)(onAudit, 'onAudit');
    (0, options_js_1.optionalFunction)(onError, 'onError');
    const layers = envelope === undefined ? undefined : (0, envelope_js_1.checkEnvelope)(envelope);
    return { name, records: store['~records'], envelope: layers, onAudit, onError };
}
function consumerSettings(options, clock) {
    const { contract, handler, key, isTerminal, breaker = true, ...others } = options;
    const { retry, leaseMs, timeoutMs, onConflict, ...common } = others;
    const settings = commonSettings(common, 'createConsumer');
    (0, options_js_1.optionalFunction)(key, 'key');
    if (!contract || !(contract.idempotencyKey || key)) {
        throw new TypeError('contract must be one with an idempotencyKey, which tells jobs apart, unless `key` is given.');
    }
    // Throws now for a lookalike, such as a parsed contract file, rather than for every message.
    (0, index_js_1.tryDecodeForConsume)('{}', contract);
    if (typeof handler !== 'function')
        throw new TypeError('handler must be a function.');
    (0, options_js_1.optionalFunction)(isTerminal, 'isTerminal');
    if (typeof breaker !== 'boolean')
        throw new TypeError('breaker must be true or false.');
    if (![undefined, 'dead-letter', 'duplicate'].includes(onConflict)) {
        throw new TypeError("onConflict must be 'dead-letter' or 'duplicate'.");
    }
    return {
        ...settings,
        contract,
        handler,
        key,
        isTerminal,
        clock,
        retry: retryPolicy(retry),
        leaseMs: (0, options_js_1.wholeNumber)(leaseMs ?? 30_000, 'leaseMs', 1),
        timeoutMs: (0, options_js_1.wholeNumber)(timeoutMs ?? 600_000, 'timeoutMs', 1),
        hasBreaker: breaker,
        ignoresConflicts: onConflict === 'duplicate',
    };
}
function retryPolicy(retry) {
    (0, options_js_1.optionalObject)(retry, 'retry', '{ maxAttempts: 5 }');
    const { maxAttempts, baseMs, maxMs, maxAgeMs, ...rest } = retry ?? {};
    (0, options_js_1.refuseUnknown)(rest, 'retry');
    return Object.freeze({
        maxAttempts: (0, options_js_1.wholeNumber)(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
        baseMs: (0, options_js_1.spanMs)(baseMs ?? 5_000, 'retry.baseMs', 0),
        maxMs: (0, options_js_1.spanMs)(maxMs ?? 900_000, 'retry.maxMs', 0),
        maxAgeMs: (0, options_js_1.spanMs)(maxAgeMs ?? 86_400_000, 'retry.maxAgeMs', 1),
    });
}
