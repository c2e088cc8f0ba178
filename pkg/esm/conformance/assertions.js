import assert from 'node:assert/strict';
import { deserialize, serialize } from 'node:v8';
/** Jest runs tests in a realm of their own, where a driver's equal objects have other prototypes. */
const inOneRealm = (value) => deserialize(serialize(value));
export function assertSame(actual, expected) {
    assert.deepEqual(inOneRealm(actual), inOneRealm(expected));
}
/** Asserts the members that `expected` has, and ignores the rest. */
export function assertHas(actual, expected) {
    const members = Object.keys(expected).map((name) => [name, Object(actual)[name]]);
    assertSame(Object.fromEntries(members), expected);
}
/** For an argument that the types forbid, and that a JavaScript caller can still pass. */
export const mistaken = (value) => value;
