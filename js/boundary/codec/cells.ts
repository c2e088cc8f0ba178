// Cells are the flat form in which a JavaScript value is passed to Rust. Each cell is two 32-bit
// words. src/wasm/flat/mod.rs defines the format.
import { Views } from '../wasm/memory.js';

/**
 * How many UTF-16 units of text are stored in front of the cells. It must match the constant in
 * Rust. Up to this length, copying characters one by one costs less than the call into Node that
 * copies longer text.
 */
export const INLINE_UNITS = 80;
export const FIRST_WORD = INLINE_UNITS / 2;

export const STRING = 0;
export const INTEGER = 1;
export const NULL = 2;
export const FALSE = 3;
export const TRUE = 4;
export const BREAK = 5;
export const DOUBLE = 6;
export const ARRAY = 7;
export const OBJECT = 8;
export const DECLARED = 9;
export const DATE = 10;
export const BIGINT = 11;

export class Cells {
  readonly words: Int32Array;
  readonly units: Uint16Array;
  readonly doubles: Float64Array;
  readonly views: Views<Int32Array>;

  constructor(wordCount: number) {
    this.words = new Int32Array(wordCount);
    this.units = new Uint16Array(this.words.buffer);
    this.doubles = new Float64Array(this.words.buffer);
    this.views = new Views(this.words);
  }
}
