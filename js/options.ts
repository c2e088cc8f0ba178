import { LONGEST_TIMER_MS } from './clock.js';

export function wholeNumber(value: unknown, what: string, min: number, max = LONGEST_TIMER_MS) {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) {
    return value;
  }
  throw new TypeError(`${what} must be a whole number from ${min} to ${max}.`);
}

/** A misspelled limit or check would otherwise be no limit or check at all. */
export function refuseUnknown(rest: object, where: string): void {
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw new TypeError(`${where} has no option '${unknown}'.`);
}

/** Null counts as not set, as it does in a JSON file of settings. */
export function optionalType(
  value: unknown,
  type: 'string' | 'number' | 'boolean' | 'object',
  what: string,
): void {
  if (value === undefined || value === null || typeof value === type) return;
  throw new TypeError(`${what} must be of type ${type}, not ${typeof value}.`);
}

/** For an object of plain values that is passed on to code that would not object to a function. */
export function refuseFunctions(values: object | undefined, what: string): void {
  optionalType(values, 'object', what);
  for (const [name, value] of Object.entries(values ?? {})) {
    if (typeof value !== 'function') continue;
    throw new TypeError(`${what}.${name} must be a value, not a function.`);
  }
}

export function optionalFunction(value: unknown, what: string): void {
  if (value !== undefined && typeof value !== 'function') {
    throw new TypeError(`${what} must be a function.`);
  }
}

/** Destructuring finds no members in `retry: false` or `retry: 1`, and would give the defaults. */
export function optionalObject(value: unknown, what: string, example: string): void {
  if (value !== undefined && (typeof value !== 'object' || value === null)) {
    throw new TypeError(`${what} must be an object, such as ${example}.`);
  }
}

/** A century: later dates are of no use, and far later ones overflow a timestamp. */
export const LONGEST_SPAN_MS = 36_525 * 86_400_000;

/** A length of time that only the database counts, and so may be more than a timer takes. */
export function spanMs(value: unknown, what: string, min: number): number {
  return wholeNumber(value, what, min, LONGEST_SPAN_MS);
}

/** Names of consumers and steps are stored and compared as they are. */
export function checkName(value: unknown, what: string): void {
  if (typeof value !== 'string' || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value)) {
    throw new TypeError(`${what} must be a string of 1 to 200 printable characters.`);
  }
}
