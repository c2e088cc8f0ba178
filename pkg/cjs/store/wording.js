"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.time = time;
exports.counted = counted;
exports.identifiersText = identifiersText;
exports.errorText = errorText;
exports.pathText = pathText;
exports.labelled = labelled;
exports.keyReadings = keyReadings;
exports.skippedText = skippedText;
exports.notSearchedText = notSearchedText;
function time(date) {
    return date.toISOString().replace(/\.\d+Z$/, 'Z');
}
function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
function identifiersText(identifiers) {
    return Object.entries(identifiers)
        .map(([name, value]) => `${name}=${value}`)
        .join(' ');
}
function errorText(error) {
    const status = error?.httpStatus && `HTTP ${error.httpStatus}`;
    return error && [error.name, error.code, status].filter(Boolean).join(' ');
}
/** The empty JSON Pointer is the message as a whole. */
function pathText(path) {
    return path === '' ? '(message)' : (path ?? '-');
}
/** Rows of a label and a value, without those that have no value. */
function labelled(facts) {
    return Object.entries(facts)
        .filter(([, value]) => value !== undefined && value !== '')
        .map(([label, value]) => [label, String(value)]);
}
/** The keys that typed words may stand for: they cannot tell 42 from "42", and a key can. */
function keyReadings([word, ...rest]) {
    if (word === undefined)
        return [[]];
    const values = [word];
    if (/^-?(0|[1-9]\d*)$/.test(word) && Number.isSafeInteger(+word))
        values.push(+word);
    if (word === 'true' || word === 'false')
        values.push(word === 'true');
    return keyReadings(rest).flatMap((tail) => values.map((value) => [value, ...tail]));
}
function skippedText({ id, reason, detail, }) {
    return `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`;
}
function notSearchedText(count) {
    return `${counted(count, 'dead letter')} without a subject could not be searched. Look at them, and discard any that are this subject's.`;
}
