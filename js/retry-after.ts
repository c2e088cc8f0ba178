const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = String.raw`(?<hour>\d\d):(?<minute>\d\d):(?<second>\d\d)`;

/**
 * The three forms of an HTTP date (RFC 9110, section 5.6.7). Date.parse is not used, because it
 * would read the third form in the local time zone.
 */
const HTTP_DATES = [
  String.raw`[a-z]{3}, (?<day>\d\d?) (?<month>[a-z]{3}) (?<year>\d{4}) ${TIME} GMT`,
  String.raw`[a-z]{6,9}, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d) ${TIME} GMT`,
  String.raw`[a-z]{3} (?<month>[a-z]{3})  ?(?<day>\d\d?) ${TIME} (?<year>\d{4})`,
].map((form) => new RegExp(`^${form}$`, 'i'));

/**
 * Returns the wait that a `Retry-After` value asks for, in whole milliseconds. A number means
 * seconds, as in the header. A date in the past gives 0, and a missing or unreadable value gives
 * undefined. The result can be as large as Number.MAX_SAFE_INTEGER, which is far more than a timer
 * accepts.
 */
export function retryAfterMs(
  value: string | number | Date | null | undefined,
  now: number = Date.now(),
): number | undefined {
  const text = String(value).trim();
  if (/^\d+(\.\d+)?$/.test(text)) {
    return Math.min(Math.ceil(Number(text) * 1000), Number.MAX_SAFE_INTEGER);
  }
  const time = value instanceof Date ? value.getTime() || undefined : parseHttpDate(text, now);
  return time === undefined ? undefined : Math.max(0, time - now);
}

function parseHttpDate(text: string, now: number): number | undefined {
  const parts = HTTP_DATES.map((form) => form.exec(text)?.groups).find(Boolean);
  if (!parts) return undefined;
  const month = MONTHS.indexOf(parts.month.toLowerCase());
  const [day, hour, minute, second] = [parts.day, parts.hour, parts.minute, parts.second].map(
    Number,
  );
  const year = parts.year.length === 2 ? fullYear(Number(parts.year), now) : Number(parts.year);
  const isRealDay = month >= 0 && new Date(Date.UTC(year, month, day)).getUTCDate() === day;
  if (!isRealDay || hour > 23 || minute > 59 || second > 60) return undefined;
  return Date.UTC(year, month, day, hour, minute, second);
}

/** The latest year with these two digits that is at most 50 years ahead. */
function fullYear(twoDigits: number, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return latest - ((latest - twoDigits) % 100);
}
