import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';

/** Jest runs tests in a realm of their own, where a driver's equal objects have other prototypes. */
const inOneRealm = (value: unknown): unknown => deserialize(serialize(value));

const LONGEST_SHOWN = 1000;

/**
 * Replaces each long text or run of bytes by its length and its hash. When two large values differ,
 * `assert` takes minutes to work out the difference that it prints.
 */
function abridged(value: unknown): unknown {
  if (typeof value === 'string' || value instanceof Uint8Array) {
    if (value.length <= LONGEST_SHOWN) return value;
    const bytes = typeof value === 'string' ? Buffer.from(value, 'utf16le') : value;
    const hash = createHash('sha256').update(bytes).digest('hex');
    return `${value.constructor.name} of length ${value.length}, with SHA-256 ${hash}`;
  }
  if (typeof value !== 'object' || value === null) return value;
  const members = Object.entries(value).map(([name, member]) => [name, abridged(member)]);
  return Object.assign(value, Object.fromEntries(members));
}

export function assertSame(actual: unknown, expected: unknown): void {
  assert.deepEqual(abridged(inOneRealm(actual)), abridged(inOneRealm(expected)));
}

/** Asserts the members that `expected` has, and ignores the rest. */
export function assertHas(actual: unknown, expected: object): void {
  const members = Object.keys(expected).map((name) => [name, Object(actual)[name]]);
  assertSame(Object.fromEntries(members), expected);
}

/** For an argument that the types forbid, and that a JavaScript caller can still pass. */
export const mistaken = (value?: unknown) => value as never;
