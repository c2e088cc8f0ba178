"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.workerSettings = workerSettings;
exports.warnOfSetting = warnOfSetting;
const checks_js_1 = require("../options/checks.js");
const warning_js_1 = require("../telemetry/warning.js");
/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
function workerSettings(options) {
    const { consumer, concurrency = 1, rateLimit, onError = warnOfError, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'This worker');
    if (typeof consumer?.process !== 'function') {
        throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
    }
    (0, checks_js_1.optionalFunction)(onError, 'onError');
    (0, checks_js_1.wholeNumber)(concurrency, 'concurrency', 1);
    if (rateLimit !== undefined) {
        (0, checks_js_1.wholeNumber)(rateLimit.max, 'rateLimit.max', 1);
        (0, checks_js_1.wholeNumber)(rateLimit.perMs, 'rateLimit.perMs', 1);
    }
    function report(error) {
        // `onError` may be async, and its rejection would otherwise end the process.
        new Promise((resolve) => resolve(onError(error))).catch(warnOfError);
    }
    return { consumer, concurrency, rateLimit, report };
}
/** For a setting under which the broker could give a job up before the consumer does. */
function warnOfSetting(message) {
    (0, warning_js_1.emitWarning)('BROKER_SETTING', message);
}
function warnOfError(error) {
    (0, warning_js_1.emitWarning)('BROKER_ERROR', String(error));
}
