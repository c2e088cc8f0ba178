// Builds the JavaScript value of an accepted message from the scanner's tokens, without parsing the
// message again. src/wasm/hand_over.rs has already marked the dates, the big integers and the
// members to leave out.
import type { ModuleMemory } from '../wasm/memory.js';
import { LONGEST_SPELLED, spellers } from './generated-code.js';
import {
  HIGHEST_DENSE_INDEX,
  hasReserved,
  isIndexAbove,
  isOrdinaryKey,
  isReserved,
  listOf,
} from './plain-values.js';
import { constructorFor, type ShapeMember } from './shape-constructor.js';
import { ARRAY, ASCII, DECIMAL, INTEGER, NULL, OBJECT, TOKEN_WORDS } from './tokens.js';

/**
 * Text is copied out of WebAssembly memory in windows of this many characters, and short strings
 * are slices of a window. A slice keeps its window alive, so the window's size limits how much
 * memory a retained id can hold on to.
 */
const WINDOW = 1024;
/**
 * In a message of up to this many bytes, building the strings with `spellers` costs less than one
 * call into Node.
 */
const SHORT_MESSAGE = 160;
const LITERALS = [null, false, true];
/** From this many keys on, V8 keeps an object as a hash table. */
const TABLE_KEYS = 128;
/** For an object with fewer keys than this, calling JSON.parse costs more than it saves. */
const FEWEST_PARSED_KEYS = 6;
/** How many bits of a key's fingerprint make up its index in `recentKeys`. */
const RECENT_KEY_BITS = 12;
const LONGEST_RECENT_KEY = 64;
const CLOSING_BRACE = 0x7d;
/**
 * The template for arrays of two numbers, such as coordinates, which come by the thousand. They are
 * made by copying the template, because V8 never allocates a copy in the old generation.
 */
const NUMBER_PAIR = [0.5, 0.5];
const HIGHEST_INDEX = 2 ** 32 - 2;

/** Builds an object of one shape from its token. */
type Constructor = (builder: ValueBuilder, at: number) => object;

/**
 * Each WebAssembly instance has one builder. The members are not `#private`, because that would
 * make the methods too large for V8 to inline into the generated constructors.
 */
export class ValueBuilder {
  /**
   * Whether the last message had a key such as `__proto__`. Each schema library treats such keys in
   * its own way, so the library must then be run.
   */
  hasReservedKey = false;
  /** The constructors by shape slot. They are dropped when Rust clears its table of shapes. */
  private constructors: (Constructor | undefined)[] = [];
  private rootConstructors: (Constructor | undefined)[] = [];
  /** A cache of ordinary keys. V8 has already interned these strings, so they are faster to use. */
  private readonly recentKeys = new Array<string>(1 << RECENT_KEY_BITS).fill('');
  private parsedCount = 0;
  private generation = 0;
  private message = 0;
  private isShort = false;
  /** The current window of the message's bytes. */
  private ascii = '';
  private asciiStart = 0;
  private asciiEnd = 0;
  /** The current window of the strings that Rust has converted to UTF-16. */
  private text = '';
  private textStart = 0;
  private textEnd = 0;

  constructor(private readonly memory: ModuleMemory) {}

  build(): unknown {
    const { memory } = this;
    memory.refresh();
    if (memory.shapeGeneration !== this.generation) this.forgetShapes();
    this.message = memory.message;
    this.isShort = memory.messageLength <= SHORT_MESSAGE;
    this.asciiEnd = this.textEnd = 0;
    this.hasReservedKey = false;
    const root = memory.tokens >>> 2;
    const slot = memory.words[root] >> 16;
    const value =
      slot > 0
        ? (this.rootConstructors[slot] ?? this.learnShape(root, true))(this, root)
        : this.read(root);
    this.ascii = this.text = '';
    return value;
  }

  private forgetShapes(): void {
    this.generation = this.memory.shapeGeneration;
    this.constructors = [];
    this.rootConstructors = [];
  }

  read(at: number): unknown {
    return this.memory.words[at] === ASCII ? this.readAscii(at) : this.readOther(at);
  }

  /** Returns the position of the token that follows the whole value at `at`. */
  after(at: number): number {
    const { words } = this.memory;
    return at + (words[at] >= ARRAY ? TOKEN_WORDS * words[at + 3] : TOKEN_WORDS);
  }

  private readAscii(at: number): string {
    const { words } = this.memory;
    const start = words[at + 2];
    const end = start + words[at + 3];
    if (end > this.asciiEnd) return this.readBeyondWindow(start, end);
    return this.ascii.substring(start - this.asciiStart, end - this.asciiStart);
  }

  private readOther(at: number): unknown {
    const { words } = this.memory;
    const head = words[at];
    if (head < INTEGER) return head < 0 ? this.readNative(at) : LITERALS[head];
    if (head < ASCII) return this.readNumber(at);
    if (head > OBJECT)
      return (this.constructors[head >>> 16] ?? this.learnShape(at, false))(this, at);
    if (head === ARRAY) return this.readArray(at + TOKEN_WORDS, words[at + 2]);
    return head === OBJECT ? this.readObject(at) : this.readText(at);
  }

  private readBeyondWindow(start: number, end: number): string {
    const { memory, message } = this;
    if (this.isShort && end - start <= LONGEST_SPELLED) {
      return spellers[end - start](memory.view, message + start);
    }
    this.asciiStart = start;
    this.asciiEnd = Math.max(end, Math.min(start + WINDOW, memory.messageLength));
    this.ascii = memory.text.latin1Slice(message + start, message + this.asciiEnd);
    return this.ascii.substring(0, end - start);
  }

  private readNumber(at: number): number {
    const double = this.memory.doubles[(at >> 1) + 1];
    // V8 would keep even a small integer from a Float64Array as a boxed double.
    return Object.is(double | 0, double) ? double | 0 : double;
  }

  private readNative(at: number): Date | bigint {
    const { words, doubles, text } = this.memory;
    if ((words[at] & 0xffff) === DECIMAL) return new Date(doubles[(at >> 1) + 1]);
    const start = this.message + words[at + 2];
    return BigInt(text.latin1Slice(start, start + words[at + 3]));
  }

  private readText(at: number): string {
    const { memory } = this;
    const start = memory.words[at + 2];
    const end = start + memory.words[at + 3];
    if (end > this.textEnd) {
      const address = memory.utf16;
      this.textStart = start;
      this.textEnd = Math.max(end, Math.min(start + WINDOW, memory.utf16Length));
      this.text = memory.text.ucs2Slice(address + 2 * start, address + 2 * this.textEnd);
    }
    return this.text.substring(start - this.textStart, end - this.textStart);
  }

  private readArray(first: number, count: number): unknown[] {
    // Short arrays are made at their exact size, since a first push allocates room for 17 elements.
    if (count === 0) return listOf();
    if (count === 1) return listOf(this.read(first));
    if (this.isNumber(first) && this.areNumbers(first, count))
      return this.readNumbers(first, count);
    const second = this.after(first);
    if (count === 2) return listOf(this.read(first), this.read(second));
    if (count === 3)
      return listOf(this.read(first), this.read(second), this.read(this.after(second)));
    const array = listOf();
    for (let at = first; array.length < count; at = this.after(at)) array.push(this.read(at));
    return array;
  }

  private isNumber(at: number): boolean {
    const head = this.memory.words[at];
    return head === INTEGER || head === DECIMAL;
  }

  private areNumbers(first: number, count: number): boolean {
    let index = 1;
    while (index < count && this.isNumber(first + TOKEN_WORDS * index)) index++;
    return index === count;
  }

  /** Builds an array of numbers in a way that lets V8 store them unboxed. */
  private readNumbers(first: number, count: number): number[] {
    const { doubles } = this.memory;
    const start = (first >> 1) + 1;
    const array = count === 2 ? NUMBER_PAIR.slice() : new Array<number>(count);
    for (let index = 0; index < count; index++) array[index] = doubles[start + 2 * index];
    return array;
  }

  /** Builds an object that has no generated constructor. */
  private readObject(at: number): object {
    const first = at + TOKEN_WORDS;
    const count = this.memory.words[at + 2];
    if (count >= TABLE_KEYS) return this.readTable(first, count);
    const mayParse = count >= FEWEST_PARSED_KEYS && this.isFlatWithNewKeys(at, count);
    return mayParse ? this.parseFlatObject(at, count) : this.readMembers(first, count);
  }

  /**
   * Whether an object is flat, and its first or last key is not in `recentKeys`. Flat means that it
   * holds only ASCII scalars, and that Rust has marked none of them.
   */
  private isFlatWithNewKeys(object: number, count: number): boolean {
    const { words } = this.memory;
    const first = object + TOKEN_WORDS;
    const lastKey = first + 2 * TOKEN_WORDS * (count - 1);
    for (let key = first; key <= lastKey; key += 2 * TOKEN_WORDS) {
      if ((words[key] & 0xffff) !== ASCII || words[key + TOKEN_WORDS] >>> 0 > ASCII) return false;
    }
    return this.recentKey(first) === undefined || this.recentKey(lastKey) === undefined;
  }

  /**
   * Builds a flat object with JSON.parse, which creates new keys, such as ids, twice as fast as
   * JavaScript code can. Rust has already validated the text.
   */
  private parseFlatObject(object: number, count: number): object {
    const { words, bytes, text } = this.memory;
    const last = object + 2 * TOKEN_WORDS * count;
    const from = words[last] === ASCII ? words[last + 2] + words[last + 3] : words[last + 1];
    const end = bytes.indexOf(CLOSING_BRACE, this.message + from) + 1;
    const parsed = JSON.parse(text.latin1Slice(this.message + words[object + 1], end));
    this.hasReservedKey ||= hasReserved(parsed);
    // Cache one of the keys. If the keys do repeat, later objects will then skip JSON.parse.
    const sample = object + TOKEN_WORDS + 2 * TOKEN_WORDS * (this.parsedCount++ % count);
    this.rememberKey(sample, this.decodeKey(sample));
    return parsed;
  }

  /**
   * Builds an object with many keys. It starts without a prototype, so that V8 makes it a hash
   * table from the start and no inherited setter can run.
   */
  private readTable(first: number, count: number): object {
    const table = Object.create(null);
    let isSparse = false;
    for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN_WORDS)) {
      if ((this.memory.words[at] & 0xffff) === NULL) continue;
      const key = this.readKey(at);
      if (!isSparse) isSparse = makeSparseFor(key, table, count);
      table[key] = this.read(at + TOKEN_WORDS);
    }
    this.hasReservedKey ||= hasReserved(table);
    return Object.setPrototypeOf(table, Object.prototype);
  }

  private readMembers(first: number, count: number): object {
    const object: Record<string, unknown> = {};
    let isSparse = false;
    for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN_WORDS)) {
      if ((this.memory.words[at] & 0xffff) === NULL) continue;
      const recent = this.recentKey(at);
      const key = recent ?? this.readKey(at);
      const value = this.read(at + TOKEN_WORDS);
      if (recent !== undefined || this.rememberKey(at, key)) object[key] = value;
      else if (isReserved(key)) this.addReserved(object, key, value);
      else {
        if (!isSparse) isSparse = makeSparseFor(key, object, count);
        object[key] = value;
      }
    }
    return object;
  }

  private recentKey(at: number): string | undefined {
    const { words, bytes } = this.memory;
    const key = this.recentKeys[words[at] >>> (32 - RECENT_KEY_BITS)];
    const start = this.message + words[at + 2];
    const length = words[at + 3];
    if (key.length !== length) return undefined;
    for (let index = 0; index < length; index++) {
      if (key.charCodeAt(index) !== bytes[start + index]) return undefined;
    }
    return key;
  }

  /**
   * Returns whether the key is an ordinary one, and caches it if it is also short and ASCII. Only
   * an ASCII key can be compared directly with a message's bytes.
   */
  private rememberKey(at: number, key: string): boolean {
    if (!isOrdinaryKey(key)) return false;
    const head = this.memory.words[at];
    if ((head & 0xffff) === ASCII && key.length <= LONGEST_RECENT_KEY) {
      this.recentKeys[head >>> (32 - RECENT_KEY_BITS)] = key;
    }
    return true;
  }

  private addReserved(object: object, key: string, value: unknown): void {
    this.hasReservedKey = true;
    const ordinary = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(object, key, ordinary);
  }

  private readKey(at: number): string {
    return (this.memory.words[at] & 0xffff) === ASCII ? this.readAscii(at) : this.decodeKey(at);
  }

  /** Rust does not convert keys to UTF-16, because the keys of a known shape are never read. */
  private decodeKey(at: number): string {
    const { words, text } = this.memory;
    const start = this.message + words[at + 2];
    return text.utf8Slice(start, start + words[at + 3]);
  }

  /** Makes the constructor for the shape of the object at `object`. */
  private learnShape(object: number, isRoot: boolean): Constructor {
    const { words } = this.memory;
    const members: ShapeMember[] = [];
    // `spellers` save nothing if a long string or a nested value needs a window anyway.
    let needsWindow = false;
    for (
      let at = object + TOKEN_WORDS;
      members.length < words[object + 2];
      at = this.after(at + TOKEN_WORDS)
    ) {
      const key = (words[at] & 0xffff) === NULL ? undefined : this.decodeKey(at);
      const kind = words[at + TOKEN_WORDS];
      members.push({ key, kind });
      const isLong = kind === ASCII ? words[at + TOKEN_WORDS + 3] > LONGEST_SPELLED : kind >= ARRAY;
      needsWindow ||= isLong && key !== undefined;
    }
    const construct =
      constructorFor<Constructor>(members, isRoot && (this.isShort || !needsWindow)) ??
      ((builder, at) => builder.readObject(at));
    (isRoot ? this.rootConstructors : this.constructors)[words[object] >>> 16] = construct;
    return construct;
  }
}

/**
 * If `key` is an index that would make V8 allocate a long array, this forces V8 to keep the
 * object's indexes in a hash table instead. Returns whether it did so.
 */
function makeSparseFor(key: string, object: Record<string, unknown>, count: number): boolean {
  if (!isIndexAbove(HIGHEST_DENSE_INDEX + 2 * count, key)) return false;
  object[HIGHEST_INDEX] = 0;
  return delete object[HIGHEST_INDEX];
}
