// Descriptions and defaults. Only values that are the same in every run enter a contract file.

import { tagOf } from '../../plain-data.js';
import type { SchemaNode } from '../plain-schema.js';
import { type Gap, withGaps } from './gaps.js';

/**
 * Copies the standard annotations from `notes`. Other metadata is ignored, since it could add
 * rules.
 */
export function annotate(
  schema: SchemaNode,
  notes: Record<string, unknown> | undefined,
): SchemaNode {
  const kept = ['title', 'description', 'deprecated', 'examples'].flatMap((name) => {
    const value = stableJson(notes?.[name]);
    return value === undefined ? [] : [[name, JSON.parse(value)]];
  });
  return kept.length > 0 ? { ...schema, ...Object.fromEntries(kept) } : schema;
}

/**
 * Adds a default to the schema, if its value is fixed. Libraries do not say which defaults are
 * generated, so the value is made twice and compared.
 */
export function withDefault(schema: SchemaNode, given: unknown): SchemaNode {
  const make = () => (typeof given === 'function' ? given() : given);
  const gap: Gap = { what: 'the default is not filled in', effect: 'output' };
  try {
    const text = stableJson(make());
    const isFixed = text !== undefined && text === stableJson(unlessClockIsRead(make));
    return withGaps(isFixed ? { ...schema, default: JSON.parse(text) } : schema, gap);
  } catch {
    // The function needs something that exists only while a message is read.
    return withGaps(schema, gap);
  }
}

/**
 * Returns what stands for a `catch` or a `fallback` in a fingerprint. zod wraps a plain value in a
 * function that only returns it. Any other function may have side effects, and is not called.
 */
export function fallbackCode(given: unknown): unknown {
  const isFunction = typeof given === 'function';
  if (isFunction && !/^\(\)\s*=>\s*[\w$]+$/.test(String(given))) return given;
  try {
    return stableJson(isFunction ? given() : given);
  } catch {
    // The value has no form in JSON, or its variable has not been initialised yet.
    return undefined;
  }
}

/**
 * Returns undefined if `make` asks for the time. A value such as today's date or an hour from now
 * looks fixed in any other way. The global `Date` is only watched, and answers as usual.
 */
function unlessClockIsRead(make: () => unknown): unknown {
  const real = Date;
  let isRead = false;
  const watched = new Proxy(real, {
    get(_, member) {
      isRead ||= member === 'now';
      return Reflect.get(real, member);
    },
    construct(_, given, made) {
      isRead ||= given.length === 0;
      return Reflect.construct(real, given, made);
    },
  });
  Reflect.set(globalThis, 'Date', watched);
  try {
    const value = make();
    return isRead ? undefined : value;
  } finally {
    Reflect.set(globalThis, 'Date', real);
  }
}

/** Returns a value's JSON as it is sent, or undefined if it seems to hold the time of loading. */
function stableJson(value: unknown): string | undefined {
  let isStable = true;
  const text = JSON.stringify(value, function (this: SchemaNode, key, member) {
    // Nobody writes a fixed date to the millisecond.
    const hasMilliseconds = tagOf(this[key]) === 'Date' && Number(this[key]) % 1000 !== 0;
    isStable &&= !hasMilliseconds && !isNow(member);
    return typeof member === 'bigint' ? String(member) : member;
  });
  return isStable ? text : undefined;
}

function isNow(value: unknown): boolean {
  const times = typeof value === 'number' ? [value, 1000 * value] : [Date.parse(String(value))];
  return times.some((time) => Math.abs(time - Date.now()) < 60_000);
}
