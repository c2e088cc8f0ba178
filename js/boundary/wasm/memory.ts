// The module's memory, as JavaScript sees it.
import type { instantiate } from '../../../wasm/core.cjs';

type Exports = ReturnType<typeof instantiate>['raw'];
/** What `toString('latin1')` calls. Going straight there saves a twentieth of a small decode. */
const latin1Slice: (this: Buffer, start: number, end: number) => string =
  Buffer.prototype.latin1Slice;

export class Memory {
  bytes: Buffer = Buffer.alloc(0);
  words: Int32Array = new Int32Array(0);
  doubles: Float64Array = new Float64Array(0);
  /** Where a message is written, and how long it may be before `makeRoom` must be called. */
  input = 0;
  room = 0;
  readonly #exports: Exports;
  readonly #results: number;

  constructor(exports: Exports) {
    this.#exports = exports;
    this.#results = exports.results() >> 2;
  }

  /** Any call may grow the memory, which empties the views of it. */
  refresh(): void {
    if (this.words[0] !== undefined) return;
    const { buffer } = this.#exports.memory;
    this.bytes = Buffer.from(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
  }

  makeRoom(length: number): void {
    if (length > this.room) {
      this.input = this.#exports.reserve(length);
      this.room = length;
    }
    this.refresh();
  }

  inputAsLatin1(start: number, end: number): string {
    return latin1Slice.call(this.bytes, this.input + start, this.input + end);
  }

  /** One of the addresses and lengths that the last call left behind. */
  result(position: number): number {
    return this.words[this.#results + position];
  }
}
