// The scanner's tokens, which src/json/tape.rs defines. Each token is four 32-bit words. The first
// word holds its kind and, for an object, the slot of its shape. A shape is a list of keys that the
// scanner has learned.

export const TOKEN_WORDS = 4;

/** A key token of this kind marks a member that is to be left out. */
export const NULL = 0;
export const INTEGER = 3;
export const DECIMAL = 4;
export const ASCII = 5;
export const ARRAY = 8;
export const OBJECT = 9;
