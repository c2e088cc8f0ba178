"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.workerSettings = workerSettings;
exports.reporter = reporter;
exports.backOff = backOff;
exports.controllerUnder = controllerUnder;
exports.warnOfSetting = warnOfSetting;
const node_events_1 = require("node:events");
const backoff_js_1 = require("../backoff.js");
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
const warnings_js_1 = require("../warnings.js");
const watchdog_js_1 = require("./watchdog.js");
/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
function workerSettings(options) {
    const [timing, given] = (0, watchdog_js_1.splitTiming)(options);
    const { consumer, concurrency = 1, rateLimit, onError, ...rest } = given;
    (0, options_js_1.refuseUnknown)(rest, 'This worker');
    if (typeof consumer?.process !== 'function') {
        throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
    }
    (0, options_js_1.optionalFunction)(onError, 'onError');
    (0, options_js_1.wholeNumber)(concurrency, 'concurrency', 1);
    if (rateLimit !== undefined) {
        const { max, perMs, ...others } = rateLimit;
        (0, options_js_1.wholeNumber)(max, 'rateLimit.max', 1);
        (0, options_js_1.wholeNumber)(perMs, 'rateLimit.perMs', 1);
        (0, options_js_1.refuseUnknown)(others, 'rateLimit');
    }
    return { consumer, concurrency, rateLimit, report: reporter(onError), ...timing };
}
/** `onError` may be async, and its rejection would otherwise end the process. */
function reporter(onError = warnOfError) {
    return (error) => {
        new Promise((resolve) => resolve(onError(error))).catch(warnOfError);
    };
}
/** The wait before a worker tries its broker again, after `failures` in a row. */
function backOff(failures, signal, clock) {
    return (0, clock_js_1.sleep)((0, backoff_js_1.backoffMs)(failures, { baseMs: 200, maxMs: 10_000 }, () => clock.random()), { signal, clock });
}
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
function controllerUnder(parent) {
    const controller = new AbortController();
    (0, node_events_1.setMaxListeners)(0, controller.signal);
    if (parent?.aborted)
        controller.abort();
    else
        parent?.addEventListener('abort', () => controller.abort(), { signal: controller.signal });
    return controller;
}
/** For a setting under which the broker could give a job up before the consumer does. */
function warnOfSetting(message) {
    (0, warnings_js_1.emitWarning)('BROKER_SETTING', message);
}
function warnOfError(error) {
    (0, warnings_js_1.emitWarning)('BROKER_ERROR', String(error));
}
