// Builds an accepted message from its blueprint. src/blueprint/mod.rs defines the words.

import type { Memory } from '../wasm/memory.js';
import { addProperty, type Constructor, constructorFor } from './constructors.js';

/**
 * One string is copied out of the module for about this many characters, and short strings are
 * slices of it. A slice keeps its parent alive, so this is the most that a kept id can hold on to.
 */
const WINDOW = 1024;
const LITERALS = [null, false, true];

const Op = { Ascii: 0, Text: 1, Number: 2, Literal: 3, Array: 4, Object: 5, Shaped: 6 };

/**
 * One for each message: V8 stores a new string faster into a new object than into an old one. Its
 * members are not `#private`, which would make `read` too large to be inlined into constructors.
 */
export class ValueBuilder {
  private readonly words: Int32Array;
  private next: number;
  private nextNumber: number;
  /** The current window of the message's bytes. */
  private ascii: string;
  private asciiStart = 0;
  private asciiEnd: number;
  /** The current window of the blueprint's UTF-16 text. */
  private text = '';
  private textStart = 0;
  private textEnd = 0;
  private nextText = 0;

  constructor(
    private readonly memory: Memory,
    /** By slot. Rust decides what each slot holds, and says so before it first uses one. */
    private readonly constructors: Constructor[],
    private readonly messageLength: number,
  ) {
    this.words = memory.words;
    this.next = memory.result(0) >> 2;
    this.nextNumber = memory.result(1) >> 3;
    this.asciiEnd = Math.min(WINDOW, messageLength);
    this.ascii = memory.inputAsLatin1(0, this.asciiEnd);
  }

  /** The next value. */
  read(): unknown {
    const word = this.words[this.next++];
    if ((word & 15) !== Op.Ascii) return this.readOther(word & 15, word >> 4);
    const start = this.words[this.next++];
    const end = start + (word >> 4);
    if (end > this.asciiEnd || start < this.asciiStart) this.moveAsciiWindow(start, end);
    return this.ascii.substring(start - this.asciiStart, end - this.asciiStart);
  }

  private readOther(op: number, operand: number): unknown {
    if (op === Op.Shaped) return this.constructors[operand](this);
    if (op === Op.Number) return this.readNumber();
    if (op === Op.Literal) return LITERALS[operand];
    if (op === Op.Array) return this.readArray(operand);
    if (op === Op.Text) return this.readText(operand);
    if (op === Op.Object) return this.readObject(operand);
    this.constructors[operand] = constructorFor(this.read() as string[]);
    return this.constructors[operand](this);
  }

  private moveAsciiWindow(start: number, end: number): void {
    this.asciiStart = start;
    this.asciiEnd = Math.max(end, Math.min(start + WINDOW, this.messageLength));
    this.ascii = this.memory.inputAsLatin1(start, this.asciiEnd);
  }

  private readNumber(): number {
    const double = this.memory.doubles[this.nextNumber++];
    // V8 would keep even a small integer from a Float64Array as a boxed double.
    return Object.is(double | 0, double) ? double | 0 : double;
  }

  private readText(length: number): string {
    const start = this.nextText;
    const end = start + length;
    if (end > this.textEnd) {
      const { memory } = this;
      const [address, total] = [memory.result(2), memory.result(3)];
      this.textStart = start;
      this.textEnd = Math.max(end, Math.min(start + WINDOW, total));
      this.text = memory.bytes.toString('utf16le', address + 2 * start, address + 2 * this.textEnd);
    }
    this.nextText = end;
    return this.text.substring(start - this.textStart, end - this.textStart);
  }

  private readArray(count: number): unknown[] {
    const array = [];
    for (let index = 0; index < count; index++) array.push(this.read());
    return array;
  }

  private readObject(count: number): object {
    const object = {};
    for (let index = 0; index < count; index++) {
      addProperty(object, this.read() as string, this.read());
    }
    return object;
  }
}
