"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.figure = void 0;
exports.html = html;
exports.verbatim = verbatim;
exports.multiline = multiline;
exports.address = address;
exports.counted = counted;
exports.duration = duration;
exports.utc = utc;
exports.time = time;
exports.age = age;
exports.timeAndAge = timeAndAge;
// How the store's text, numbers and times become HTML.
const html_1 = require("hono/html");
const printable_js_1 = require("../printable.js");
/** Escapes what is put into it, and spells out the characters that could hide or reorder text. */
function html(strings, ...values) {
    return (0, html_1.html)(strings, ...values.map(spelledOut));
}
function spelledOut(value) {
    if (Array.isArray(value))
        return value.map(spelledOut);
    return typeof value === 'string' ? (0, printable_js_1.printable)(value) : value;
}
/** For a form's value, which must come back as it went. It is escaped, and otherwise unchanged. */
function verbatim(text) {
    return (0, html_1.html) `${text}`;
}
/** Text that keeps its line breaks and tabs. */
function multiline(text) {
    return verbatim(text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable_js_1.printable));
}
/**
 * Every page is the same path with another query, so the console need not know where it is
 * mounted, or what a proxy has made of its path.
 */
function address(page, parameters = {}) {
    const given = Object.entries({ page, ...parameters }).filter(([, value]) => value !== undefined);
    return `?${new URLSearchParams(given)}`;
}
exports.figure = new Intl.NumberFormat('en-US').format;
function counted(count, noun) {
    return `${(0, exports.figure)(count)} ${noun}${count === 1 ? '' : 's'}`;
}
const UNITS = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
];
function duration(ms) {
    const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size) ?? ['ms', 1];
    return `${(0, exports.figure)(Math.round(ms / size))} ${unit}`;
}
function utc(date) {
    return date.toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}
function time(date) {
    return html `<time datetime="${date.toISOString()}">${utc(date)}</time>`;
}
function age(date) {
    const ms = Date.now() - date.getTime();
    const distance = ms > 0 ? `${duration(ms)} ago` : `in ${duration(-ms)}`;
    const text = Math.abs(ms) < 2000 ? 'just now' : distance;
    return html `<time datetime="${date.toISOString()}" title="${utc(date)}">${text}</time>`;
}
function timeAndAge(date) {
    return html `${time(date)} <span class="pair quiet">(${age(date)})</span>`;
}
