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
