// How the command line and the console put the store's records into words.
import type { Identifiers } from '../boundary/identity.js';
import type { ErrorSummary } from './commands.js';

export function time(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size) ?? ['ms', 1];
  return `${Math.round(ms / size).toLocaleString('en-US')} ${unit}`;
}

export function utc(date: Date): string {
  return date.toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}

export function distance(date: Date, now: number): string {
  const ms = now - date.getTime();
  if (Math.abs(ms) < 2000) return 'just now';
  return ms > 0 ? `${duration(ms)} ago` : `in ${duration(-ms)}`;
}

/** Formats a time for use in a sentence: in UTC, and relative to now. */
export function moment(date: Date, now: number): string {
  return `${utc(date)} (${distance(date, now)})`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function identifiersText(identifiers: Identifiers): string {
  return Object.entries(identifiers)
    .map(([name, value]) => `${name}=${value}`)
    .join(' ');
}

export function errorText(error: ErrorSummary | undefined): string | undefined {
  const status = error?.httpStatus && `HTTP ${error.httpStatus}`;
  return error && [error.name, error.code, status].filter(Boolean).join(' ');
}

/** The empty JSON Pointer is the message as a whole. */
export function pathText(path: string | undefined): string {
  return path === '' ? '(message)' : (path ?? '-');
}

/** Rows of a label and a value, without those that have no value. */
export function labelled(facts: Record<string, string | number | undefined>): string[][] {
  return Object.entries(facts)
    .filter(([, value]) => value !== undefined && value !== '')
    .map(([label, value]) => [label, String(value)]);
}

/**
 * Lists every key that the typed words may stand for. Typed text cannot tell 42 from "42", but
 * those are different keys.
 */
export function keyReadings([word, ...rest]: string[]): unknown[][] {
  if (word === undefined) return [[]];
  const values: unknown[] = [...new Set([word, asInstant(word)])];
  if (/^-?(0|[1-9]\d*)$/.test(word) && Number.isSafeInteger(+word)) values.push(+word);
  if (word === 'true' || word === 'false') values.push(word === 'true');
  return keyReadings(rest).flatMap((tail) => values.map((value) => [value, ...tail]));
}

/** A date in a key counts as its instant, however the message spelled it. */
export function asInstant(value: unknown): unknown {
  const isDate = typeof value === 'string' && /^\d{4}-\d\d-\d\dT/i.test(value);
  return (isDate && new Date(value).toJSON()) || value;
}

export function skippedText({
  id,
  reason,
  detail,
}: {
  id: string;
  reason: string;
  detail?: string;
}): string {
  return `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`;
}

export function notSearchedText(count: number): string {
  return `${counted(count, 'dead letter')} without a subject could not be searched. Look at them, and discard any that are this subject's.`;
}

export function notDeletedText(count: number): string {
  return `The bucket still has ${counted(count, 'offloaded message')} of this subject's, which the next prune that is given \`offload\` deletes.`;
}
