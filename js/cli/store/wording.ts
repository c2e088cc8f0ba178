import type { Identifiers } from '../../boundary/identity.js';
import type { ErrorSummary } from '../../store/commands.js';

export function time(date: Date): string {
  return date.toISOString().replace(/\.\d+Z$/, 'Z');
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
  return error && [error.name, error.code].filter(Boolean).join(' ');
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
