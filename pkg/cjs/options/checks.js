"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.LONGEST_TIMER_MS = void 0;
exports.wholeNumber = wholeNumber;
exports.refuseUnknown = refuseUnknown;
exports.optionalFunction = optionalFunction;
exports.optionalObject = optionalObject;
/** Node runs a longer timer at once. */
exports.LONGEST_TIMER_MS = 2 ** 31 - 1;
function wholeNumber(value, what, min, max = exports.LONGEST_TIMER_MS) {
    if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) {
        return value;
    }
    throw new TypeError(`${what} must be a whole number from ${min} to ${max}.`);
}
/** A misspelled limit or check would otherwise be no limit or check at all. */
function refuseUnknown(rest, where) {
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined)
        throw new TypeError(`${where} has no option '${unknown}'.`);
}
function optionalFunction(value, what) {
    if (value !== undefined && typeof value !== 'function') {
        throw new TypeError(`${what} must be a function.`);
    }
}
/** Destructuring finds no members in `retry: false` or `retry: 1`, and would give the defaults. */
function optionalObject(value, what, example) {
    if (value !== undefined && (typeof value !== 'object' || value === null)) {
        throw new TypeError(`${what} must be an object, such as ${example}.`);
    }
}
