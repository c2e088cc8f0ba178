import { optionalFunction, refuseUnknown, wholeNumber } from '../options/checks.js';
import { emitWarning } from '../telemetry/warning.js';
/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
export function workerSettings(options) {
    const { consumer, concurrency = 1, rateLimit, onError = warnOfError, ...rest } = options;
    refuseUnknown(rest, 'This worker');
    if (typeof consumer?.process !== 'function') {
        throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
    }
    optionalFunction(onError, 'onError');
    wholeNumber(concurrency, 'concurrency', 1);
    if (rateLimit !== undefined) {
        wholeNumber(rateLimit.max, 'rateLimit.max', 1);
        wholeNumber(rateLimit.perMs, 'rateLimit.perMs', 1);
    }
    function report(error) {
        // `onError` may be async, and its rejection would otherwise end the process.
        new Promise((resolve) => resolve(onError(error))).catch(warnOfError);
    }
    return { consumer, concurrency, rateLimit, report };
}
/** For a setting under which the broker could give a job up before the consumer does. */
export function warnOfSetting(message) {
    emitWarning('BROKER_SETTING', message);
}
function warnOfError(error) {
    emitWarning('BROKER_ERROR', String(error));
}
