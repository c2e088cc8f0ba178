import { setMaxListeners } from 'node:events';
import { backoffMs } from '../backoff.js';
import { sleep } from '../clock.js';
import { optionalFunction, refuseUnknown, wholeNumber } from '../options.js';
import { emitWarning } from '../warnings.js';
import { splitTiming } from './watchdog.js';
/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
export function workerSettings(options) {
    const [timing, given] = splitTiming(options);
    const { consumer, concurrency = 1, rateLimit, onError, ...rest } = given;
    refuseUnknown(rest, 'This worker');
    if (typeof consumer?.process !== 'function') {
        throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
    }
    optionalFunction(onError, 'onError');
    wholeNumber(concurrency, 'concurrency', 1);
    if (rateLimit !== undefined) {
        const { max, perMs, ...others } = rateLimit;
        wholeNumber(max, 'rateLimit.max', 1);
        wholeNumber(perMs, 'rateLimit.perMs', 1);
        refuseUnknown(others, 'rateLimit');
    }
    return { consumer, concurrency, rateLimit, report: reporter(onError), ...timing };
}
/** `onError` may be async, and its rejection would otherwise end the process. */
export function reporter(onError = warnOfError) {
    return (error) => {
        new Promise((resolve) => resolve(onError(error))).catch(warnOfError);
    };
}
/** The wait before a worker tries its broker again, after `failures` in a row. */
export function backOff(failures, signal, clock) {
    return sleep(backoffMs(failures, { baseMs: 200, maxMs: 10_000 }, () => clock.random()), { signal, clock });
}
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
export function controllerUnder(parent) {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    if (parent?.aborted)
        controller.abort();
    else
        parent?.addEventListener('abort', () => controller.abort(), { signal: controller.signal });
    return controller;
}
/** For a setting under which the broker could give a job up before the consumer does. */
export function warnOfSetting(message) {
    emitWarning('BROKER_SETTING', message);
}
function warnOfError(error) {
    emitWarning('BROKER_ERROR', String(error));
}
