// The module's memory, as JavaScript sees it.
import type { instantiate } from '../../../wasm/core.cjs';
import { allocate, restoreLoneSurrogates, type TextAccess, textAccess } from './text.js';

type Exports = ReturnType<typeof instantiate>['raw'];

const LONGEST_KEPT_VIEW = 1024;
const JOB_TEXTS = { content: 12, comparable: 14, spelledComparable: 16, identity: 18 };

/**
 * Caches the views of an array that begin at `start`, by length. Creating a view takes five times
 * as long as copying a small message from it.
 */
export class Views<Items extends Uint8Array | Int32Array> {
  readonly #byLength = new Array<Items | undefined>(LONGEST_KEPT_VIEW + 1);

  constructor(
    readonly items: Items,
    readonly start = 0,
  ) {}

  of(length: number): Items {
    if (length > LONGEST_KEPT_VIEW) return this.#make(length);
    this.#byLength[length] ??= this.#make(length);
    return this.#byLength[length];
  }

  #make(length: number): Items {
    return this.items.subarray(this.start, this.start + length) as Items;
  }
}

export class ModuleMemory {
  bytes!: Uint8Array;
  words!: Int32Array;
  doubles!: Float64Array;
  view!: DataView;
  text!: TextAccess;
  #outputViews!: Views<Uint8Array>;
  readonly #exports: Exports;
  readonly #results: number;
  /** The reserved capacities. Up to these sizes, a write needs no call to reserve more memory. */
  #bodyRoom = 0;
  #cellRoom = 0;
  #unitRoom = 0;

  constructor(exports: Exports) {
    this.#exports = exports;
    this.#results = exports.results() >>> 2;
    this.#createViews();
  }

  /** Renews the views if necessary. Any call may grow the memory, which detaches the old views. */
  refresh(): void {
    if (this.words[0] === undefined) this.#createViews();
  }

  #createViews(): void {
    const { buffer } = this.#exports.memory;
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.view = new DataView(buffer);
    this.text = textAccess(buffer);
    this.#outputViews = new Views(this.bytes);
  }

  // The results of the last call, in the order of `Results` in src/wasm/session.rs.
  get message(): number {
    return this.words[this.#results] >>> 0;
  }
  get messageLength(): number {
    return this.words[this.#results + 1] >>> 0;
  }
  get tokens(): number {
    return this.words[this.#results + 2] >>> 0;
  }
  get shapeGeneration(): number {
    return this.words[this.#results + 3] >>> 0;
  }
  get utf16(): number {
    return this.words[this.#results + 4] >>> 0;
  }
  get utf16Length(): number {
    return this.words[this.#results + 5] >>> 0;
  }
  get cells(): number {
    return this.words[this.#results + 6] >>> 0;
  }
  get cellText(): number {
    return this.words[this.#results + 7] >>> 0;
  }
  get output(): number {
    return this.words[this.#results + 8] >>> 0;
  }
  get outputLength(): number {
    return this.words[this.#results + 9] >>> 0;
  }
  get errorNumbers(): number {
    return this.words[this.#results + 10] >>> 0;
  }
  get strayCount(): number {
    return this.words[this.#results + 11];
  }

  /** Returns the start and end addresses of one of the texts that identify the last job. */
  jobText(name: keyof typeof JOB_TEXTS): [start: number, end: number] {
    this.refresh();
    const at = this.#results + JOB_TEXTS[name];
    return [this.words[at] >>> 0, this.words[at + 1] >>> 0];
  }

  /** Copies a body in, and returns its length in bytes. `room` must be at least that length. */
  writeBody(body: Uint8Array | string, room: number): number {
    if (room > this.#bodyRoom) {
      this.#exports.reserve_body(room);
      this.#bodyRoom = room;
    }
    this.refresh();
    const start = this.message;
    if (typeof body !== 'string') {
      this.bytes.set(body, start);
      return body.length;
    }
    const length = this.text.utf8Write(body, start, room);
    if (length !== body.length) restoreLoneSurrogates(body, this.bytes, start);
    return length;
  }

  /** The type, the id and the source of the envelope that has just been opened. */
  labels(): (string | undefined)[] {
    let start = this.output + this.outputLength;
    const next = (length: number) => {
      if (length < 0) return undefined;
      start += length;
      return this.text.utf8Slice(start - length, start);
    };
    return [20, 21, 22].map((word) => next(this.words[this.#results + word]));
  }

  /** Copies in a value's cells, which are two words each, and its text. */
  writeValue(words: Int32Array, text: string): void {
    if (words.length > 2 * this.#cellRoom || text.length > this.#unitRoom) {
      this.#cellRoom = Math.max(this.#cellRoom, words.length >> 1);
      this.#unitRoom = Math.max(this.#unitRoom, text.length);
      this.#exports.reserve_value(this.#cellRoom, this.#unitRoom);
    }
    this.refresh();
    this.words.set(words, this.cells >>> 2);
    if (text !== '') this.text.ucs2Write(text, this.cellText, 2 * text.length);
  }

  /**
   * Returns the output as a string. If `isWide`, Rust has converted it to UTF-16. If not, it is
   * ASCII.
   */
  readOutput(isWide: boolean): string {
    this.refresh();
    if (isWide) return this.text.ucs2Slice(this.utf16, this.utf16 + 2 * this.utf16Length);
    return this.text.latin1Slice(this.output, this.output + this.outputLength);
  }

  copyOutput(): Buffer {
    this.refresh();
    const start = this.output;
    const length = this.outputLength;
    if (start !== this.#outputViews.start) this.#outputViews = new Views(this.bytes, start);
    const copy = allocate(length);
    copy.set(this.#outputViews.of(length));
    return copy;
  }
}
