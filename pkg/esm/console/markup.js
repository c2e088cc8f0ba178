// How the store's text, numbers and times become HTML.
import { html as escaping } from 'hono/html';
import { printable } from '../printable.js';
/** Escapes what is put into it, and spells out the characters that could hide or reorder text. */
export function html(strings, ...values) {
    return escaping(strings, ...values.map(spelledOut));
}
function spelledOut(value) {
    if (Array.isArray(value))
        return value.map(spelledOut);
    return typeof value === 'string' ? printable(value) : value;
}
/** For a form's value, which must come back as it went. It is escaped, and otherwise unchanged. */
export function verbatim(text) {
    return escaping `${text}`;
}
/** Text that keeps its line breaks and tabs. */
export function multiline(text) {
    return verbatim(text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable));
}
/**
 * Every page is the same path with another query, so the console need not know where it is
 * mounted, or what a proxy has made of its path.
 */
export function address(page, parameters = {}) {
    const given = Object.entries({ page, ...parameters }).filter(([, value]) => value !== undefined);
    return `?${new URLSearchParams(given)}`;
}
export const figure = new Intl.NumberFormat('en-US').format;
export function counted(count, noun) {
    return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
const UNITS = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
];
export function duration(ms) {
    const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size) ?? ['ms', 1];
    return `${figure(Math.round(ms / size))} ${unit}`;
}
export function utc(date) {
    return date.toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}
export function time(date) {
    return html `<time datetime="${date.toISOString()}">${utc(date)}</time>`;
}
export function age(date) {
    const ms = Date.now() - date.getTime();
    const distance = ms > 0 ? `${duration(ms)} ago` : `in ${duration(-ms)}`;
    const text = Math.abs(ms) < 2000 ? 'just now' : distance;
    return html `<time datetime="${date.toISOString()}" title="${utc(date)}">${text}</time>`;
}
export function timeAndAge(date) {
    return html `${time(date)} <span class="pair quiet">(${age(date)})</span>`;
}
