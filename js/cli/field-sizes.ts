import { encodeForPublish } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { child } from '../boundary/contract/plain-schema.js';

export interface FieldSize {
  /** A JSON Pointer, in which `*` stands for all the items of an array. */
  path: string;
  /** The name, the colon and the value, wherever the field occurs. */
  bytes: number;
  /** Largest first. */
  fields: FieldSize[];
}

const LONGEST_NAME = 64;

/** Adds up a field over an array's items: what one can shrink is the field, seldom one item. */
export function fieldSizes(message: unknown, depth: number): FieldSize[] {
  return within([message], '', depth);
}

function within(values: unknown[], path: string, depth: number): FieldSize[] {
  if (depth === 0) return [];
  const byName = new Map<string, unknown[]>();
  for (const value of values) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) continue;
    for (const [name, member] of Object.entries(value)) {
      const members = byName.get(name) ?? [];
      byName.set(name, members);
      members.push(member);
    }
  }
  const fields = [...byName].map(([name, members]) => {
    const fieldPath = child(path, name.slice(0, LONGEST_NAME));
    const bytes = members.reduce((sum: number, member) => sum + sizeOf(member), 0);
    return {
      path: fieldPath,
      bytes: bytes + members.length * (sizeOf(name) + ':'.length),
      fields: within(members, fieldPath, depth - 1),
    };
  });
  const items = values.filter(Array.isArray).flat();
  const itemFields = items.length > 0 ? within(items, `${path}/*`, depth) : [];
  return [...fields, ...itemFields].sort((a, b) => b.bytes - a.bytes);
}

function sizeOf(value: unknown): number {
  return encodeForPublish(value, anyJson).length;
}
