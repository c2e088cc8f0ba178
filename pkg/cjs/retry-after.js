"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.retryAfterMs = retryAfterMs;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = String.raw `(?<hour>\d\d):(?<minute>\d\d):(?<second>\d\d)`;
/** RFC 9110, section 5.6.7. Date.parse would read the last form in the local time zone. */
const HTTP_DATES = [
    String.raw `[a-z]{3}, (?<day>\d\d?) (?<month>[a-z]{3}) (?<year>\d{4}) ${TIME} GMT`,
    String.raw `[a-z]{6,9}, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d) ${TIME} GMT`,
    String.raw `[a-z]{3} (?<month>[a-z]{3})  ?(?<day>\d\d?) ${TIME} (?<year>\d{4})`,
].map((form) => new RegExp(`^${form}$`, 'i'));
/**
 * The wait that a `Retry-After` value asks for, in whole milliseconds: 0 for a date that has passed,
 * undefined for a value that is missing or unreadable. A number is seconds, as in the header.
 * There is no upper bound but Number.MAX_SAFE_INTEGER, which is far more than a timer takes.
 */
function retryAfterMs(value, now = Date.now()) {
    const text = String(value).trim();
    if (/^\d+(\.\d+)?$/.test(text)) {
        return Math.min(Math.ceil(Number(text) * 1000), Number.MAX_SAFE_INTEGER);
    }
    const time = parseHttpDate(text, now);
    return time === undefined ? undefined : Math.max(0, time - now);
}
function parseHttpDate(text, now) {
    const parts = HTTP_DATES.map((form) => form.exec(text)?.groups).find(Boolean);
    if (!parts)
        return undefined;
    const month = MONTHS.indexOf(parts.month.toLowerCase());
    const [day, hour, minute, second] = [parts.day, parts.hour, parts.minute, parts.second].map(Number);
    const year = parts.year.length === 2 ? fullYear(Number(parts.year), now) : Number(parts.year);
    const isRealDay = month >= 0 && new Date(Date.UTC(year, month, day)).getUTCDate() === day;
    if (!isRealDay || hour > 23 || minute > 59 || second > 60)
        return undefined;
    return Date.UTC(year, month, day, hour, minute, second);
}
/** The latest year with these two digits that is at most 50 years ahead. */
function fullYear(twoDigits, now) {
    const latest = new Date(now).getUTCFullYear() + 50;
    return latest - ((latest - twoDigits) % 100);
}
