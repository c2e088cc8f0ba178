// Builds an accepted message from its tokens, without parsing it again. src/json/tape.rs defines
// them: four words each, of which the first holds the kind and a shape's slot.
import type { Memory } from '../wasm/memory.js';
import {
  addProperty,
  type Constructor,
  constructorFor,
  LONGEST_SPELLED,
  spellerFor,
} from './generated-code.js';

/**
 * One string is copied out of the module for about this many characters, and short strings are
 * slices of it. A slice keeps its parent alive, so this is the most that a kept id can hold on to.
 */
const WINDOW = 1024;
/** Up to this many bytes, spelling a message's strings costs less than one call into Node. */
const SHORT_MESSAGE = 160;
const TOKEN = 4;
const LITERALS = [null, false, true];

const INTEGER = 3;
const ASCII = 5;
const ARRAY = 8;
const OBJECT = 9;

/** In place of an array literal, for the reason that `constructorFor` gives. */
const listOf = (...items: unknown[]): unknown[] => items;

/** Builds objects of the shapes that one instance of the module knows. */
export class Constructors {
  bySlot: (Constructor | undefined)[] = [];
  /** Changes when the module has forgotten its shapes. */
  generation = 0;
}

export function buildValue(memory: Memory, constructors: Constructors): unknown {
  memory.refresh();
  const generation = memory.shapeGeneration;
  if (generation !== constructors.generation) {
    constructors.generation = generation;
    constructors.bySlot = [];
  }
  return new ValueBuilder(memory, constructors.bySlot).read();
}

/**
 * One for each message: V8 stores a new string faster into a new object than into an old one. Its
 * members are not `#private`, which would make them too large to be inlined into constructors.
 */
class ValueBuilder {
  private readonly words: Int32Array;
  private next: number;
  /** The current window of the message's bytes. */
  private ascii = '';
  private asciiStart = 0;
  private asciiEnd = 0;
  /** The current window of the strings that the module has turned into UTF-16. */
  private text = '';
  private textStart = 0;
  private textEnd = 0;

  constructor(
    private readonly memory: Memory,
    private readonly constructors: (Constructor | undefined)[],
  ) {
    this.words = memory.words;
    this.next = memory.tokens >>> 2;
  }

  /** The next value. */
  read(): unknown {
    const at = this.next;
    this.next = at + TOKEN;
    return this.words[at] === ASCII ? this.readAscii(at) : this.readOther(at);
  }

  /** The value after the next key. */
  member(): unknown {
    const at = this.next + TOKEN;
    this.next = at + TOKEN;
    return this.words[at] === ASCII ? this.readAscii(at) : this.readOther(at);
  }

  private readAscii(at: number): string {
    const start = this.words[at + 2];
    const end = start + this.words[at + 3];
    if (end > this.asciiEnd) return this.readBeyondWindow(start, end);
    return this.ascii.substring(start - this.asciiStart, end - this.asciiStart);
  }

  private readOther(at: number): unknown {
    const head = this.words[at];
    if (head < INTEGER) return LITERALS[head];
    if (head < ASCII) return this.readNumber(at);
    if (head > OBJECT) return (this.constructors[head >>> 16] ?? this.learn(at))(this);
    if (head === ARRAY) return this.readArray(this.words[at + 2]);
    return head === OBJECT ? this.readObject(this.words[at + 2]) : this.readText(at);
  }

  private readBeyondWindow(start: number, end: number): string {
    const { memory } = this;
    const { message, messageLength } = memory;
    if (messageLength <= SHORT_MESSAGE && end - start <= LONGEST_SPELLED) {
      const spell = spellerFor(end - start);
      if (spell !== undefined) return spell(memory.view, message + start);
    }
    this.asciiStart = start;
    this.asciiEnd = Math.max(end, Math.min(start + WINDOW, messageLength));
    this.ascii = memory.text.latin1Slice(message + start, message + this.asciiEnd);
    return this.ascii.substring(0, end - start);
  }

  private readNumber(at: number): number {
    const double = this.memory.doubles[(at >> 1) + 1];
    // V8 would keep even a small integer from a Float64Array as a boxed double.
    return Object.is(double | 0, double) ? double | 0 : double;
  }

  private readText(at: number): string {
    const start = this.words[at + 2];
    const end = start + this.words[at + 3];
    if (end > this.textEnd) {
      const { memory } = this;
      const address = memory.utf16;
      this.textStart = start;
      this.textEnd = Math.max(end, Math.min(start + WINDOW, memory.utf16Length));
      this.text = memory.text.ucs2Slice(address + 2 * start, address + 2 * this.textEnd);
    }
    return this.text.substring(start - this.textStart, end - this.textStart);
  }

  private readArray(count: number): unknown[] {
    // Pushing to an empty array makes room for 17 elements.
    if (count === 0) return listOf();
    if (count === 1) return listOf(this.read());
    if (count === 2) return listOf(this.read(), this.read());
    if (count === 3) return listOf(this.read(), this.read(), this.read());
    const array = [];
    for (let index = 0; index < count; index++) array.push(this.read());
    return array;
  }

  private readObject(count: number): object {
    const object = {};
    for (let index = 0; index < count; index++) {
      const at = this.next;
      const key = (this.words[at] & 0xffff) === ASCII ? this.readAscii(at) : this.decodeKey(at);
      addProperty(object, key, this.member());
    }
    return object;
  }

  /** Keys stay in UTF-8, because those of a known shape are never read. */
  private decodeKey(at: number): string {
    const start = this.memory.message + this.words[at + 2];
    return this.memory.text.utf8Slice(start, start + this.words[at + 3]);
  }

  /** Makes the constructor for the shape of the object at `object`. */
  private learn(object: number): Constructor {
    const { words } = this;
    const keys = [];
    for (let key = object + TOKEN; keys.length < words[object + 2]; ) {
      keys.push(this.decodeKey(key));
      const value = key + TOKEN;
      key = value + TOKEN * (words[value] >= ARRAY ? words[value + 3] : 1);
    }
    const made = constructorFor(keys);
    this.constructors[words[object] >>> 16] = made;
    return made;
  }
}
