import { checkEnvelope } from '../boundary/envelope.js';
import { tryDecodeForConsume } from '../index.js';
import { checkName, optionalFunction, optionalObject, refuseUnknown, spanMs, wholeNumber, } from '../options.js';
export function commonSettings(options, call) {
    const { name, store, envelope, onAudit, onError, ...rest } = options;
    refuseUnknown(rest, call);
    checkName(name, 'name');
    if (!store?.['~records']) {
        throw new TypeError('store must come from postgresStore(), redisStore(), memoryStore() or createStore().');
    }
    optionalFunction(onAudit, 'onAudit');
    optionalFunction(onError, 'onError');
    const layers = envelope === undefined ? undefined : checkEnvelope(envelope);
    return { name, records: store['~records'], envelope: layers, onAudit, onError };
}
export function consumerSettings(options, clock) {
    const { contract, handler, key, isTerminal, breaker = true, ...others } = options;
    const { retry, leaseMs, timeoutMs, onConflict, ...common } = others;
    const settings = commonSettings(common, 'createConsumer');
    optionalFunction(key, 'key');
    if (!contract || !(contract.idempotencyKey || key)) {
        throw new TypeError('contract must be one with an idempotencyKey, which tells jobs apart, unless `key` is given.');
    }
    // Throws now for a lookalike, such as a parsed contract file, rather than for every message.
    tryDecodeForConsume('{}', contract);
    if (typeof handler !== 'function')
        throw new TypeError('handler must be a function.');
    optionalFunction(isTerminal, 'isTerminal');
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
        leaseMs: wholeNumber(leaseMs ?? 30_000, 'leaseMs', 1),
        timeoutMs: wholeNumber(timeoutMs ?? 600_000, 'timeoutMs', 1),
        hasBreaker: breaker,
        ignoresConflicts: onConflict === 'duplicate',
    };
}
function retryPolicy(retry) {
    optionalObject(retry, 'retry', '{ maxAttempts: 5 }');
    const { maxAttempts, baseMs, maxMs, maxAgeMs, ...rest } = retry ?? {};
    refuseUnknown(rest, 'retry');
    return Object.freeze({
        maxAttempts: wholeNumber(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
        baseMs: spanMs(baseMs ?? 5_000, 'retry.baseMs', 0),
        maxMs: spanMs(maxMs ?? 900_000, 'retry.maxMs', 0),
        maxAgeMs: spanMs(maxAgeMs ?? 86_400_000, 'retry.maxAgeMs', 1),
    });
}
