import { tryDecodeForConsume } from '../index.js';
import { optionalFunction, optionalObject, refuseUnknown, wholeNumber } from '../options/checks.js';
/** A century: later dates are of no use, and far later ones overflow a timestamp. */
const LONGEST_SPAN_MS = 36_525 * 86_400_000;
export function resolveSettings(options) {
    const { name, contract, store, handler, onAudit, retry, leaseMs, timeoutMs, onConflict, ...rest } = options;
    optionalObject(retry, 'retry', '{ maxAttempts: 5 }');
    const { maxAttempts, baseMs, maxMs, maxAgeMs, ...restOfRetry } = retry ?? {};
    refuseUnknown(rest, 'createConsumer');
    refuseUnknown(restOfRetry, 'retry');
    checkName(name, 'name');
    if (!contract?.idempotencyKey) {
        throw new TypeError('contract must be one with an idempotencyKey, which tells jobs apart.');
    }
    // Throws now for a lookalike, such as a parsed contract file, rather than for every message.
    tryDecodeForConsume('{}', contract);
    if (!store?.['~records'])
        throw new TypeError('store must come from postgresStore().');
    if (typeof handler !== 'function')
        throw new TypeError('handler must be a function.');
    optionalFunction(onAudit, 'onAudit');
    if (![undefined, 'dead-letter', 'duplicate'].includes(onConflict)) {
        throw new TypeError("onConflict must be 'dead-letter' or 'duplicate'.");
    }
    return {
        name,
        contract,
        records: store['~records'],
        handler,
        onAudit,
        retry: Object.freeze({
            maxAttempts: wholeNumber(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
            baseMs: spanMs(baseMs ?? 5_000, 'retry.baseMs', 0),
            maxMs: spanMs(maxMs ?? 900_000, 'retry.maxMs', 0),
            maxAgeMs: spanMs(maxAgeMs ?? 86_400_000, 'retry.maxAgeMs', 1),
        }),
        leaseMs: wholeNumber(leaseMs ?? 30_000, 'leaseMs', 1),
        timeoutMs: wholeNumber(timeoutMs ?? 600_000, 'timeoutMs', 1),
        ignoresConflicts: onConflict === 'duplicate',
    };
}
/** A length of time that only the database counts, and so may be more than a timer takes. */
export function spanMs(value, what, min) {
    return wholeNumber(value, what, min, LONGEST_SPAN_MS);
}
/** Names of consumers and steps are stored and compared as they are. */
export function checkName(value, what) {
    if (typeof value !== 'string' || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value)) {
        throw new TypeError(`${what} must be a string of 1 to 200 printable characters.`);
    }
}
