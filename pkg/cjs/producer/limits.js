"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.delayOf = delayOf;
exports.beyondLimits = beyondLimits;
const checks_js_1 = require("../options/checks.js");
const transport_js_1 = require("./transport.js");
/** The delay that a call asks for, or 0. A delay that is passed wrongly must not become none. */
function delayOf(options = {}, call) {
    (0, checks_js_1.optionalObject)(options, `${call}'s options`, '{ delayMs: 5000 }');
    const { delayMs = 0, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, call);
    if (Number.isFinite(delayMs) && delayMs >= 0)
        return delayMs;
    throw new TypeError('delayMs must be a number of milliseconds, 0 or more.');
}
function beyondLimits(size, delayMs, { maxBytes = Infinity, maxDelayMs = Infinity }) {
    if (size > maxBytes) {
        const text = `With its attributes and wrapping the message is ${size} bytes, and the broker takes ${maxBytes}.`;
        return new transport_js_1.TransportError('TOO_LARGE_FOR_BROKER', text);
    }
    if (delayMs > maxDelayMs) {
        const most = maxDelayMs === 0 ? 'cannot delay a message' : `delays by at most ${maxDelayMs} ms`;
        return new transport_js_1.TransportError('DELAY_TOO_LONG', `delayMs is ${delayMs}, and this queue ${most}.`);
    }
    return undefined;
}
