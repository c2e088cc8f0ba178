// The form in which a value crosses into the module. src/wasm/flat/mod.rs defines it.
import { Views } from '../wasm/memory.js';

/**
 * So many characters may stand before the cells, as in Rust. Up to here, copying them one by one
 * costs less than the call into Node that copies the rest of the text.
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
