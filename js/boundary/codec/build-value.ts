// Builds an accepted message from its tokens, without parsing it again. src/json/tape.rs defines
// them: four words each, of which the first holds the kind and a shape's slot.
// src/wasm/hand_over.rs has marked its dates and big integers, and the members to leave out.
import type { Memory } from '../wasm/memory.js';
import { generate, LONGEST_SPELLED, spellers } from './generated-code.js';

/**
 * One string is copied out of the module for about this many characters, and short strings are
 * slices of it. A slice keeps its parent alive, so this is the most that a kept id can hold on to.
 */
const WINDOW = 1024;
/** Up to this many bytes, spelling a message's strings costs less than one call into Node. */
const SHORT_MESSAGE = 160;
const TOKEN = 4;
const LITERALS = [null, false, true];
/** For a key such as "1023", V8 makes an array that long, unless the key is this small. */
const HIGHEST_DENSE_INDEX = 32;
const HIGHEST_INDEX = 2 ** 32 - 2;

/** As the kind of a key, it says that the member is left out. */
const NULL = 0;
const INTEGER = 3;
const DECIMAL = 4;
const ASCII = 5;
const ARRAY = 8;
const OBJECT = 9;

/** Builds an object of one shape from its token. */
type Constructor = (builder: ValueBuilder, at: number) => object;

/** `kind` is that of its value, in the object that the shape was learned from. */
interface Member {
  /** Undefined if it is left out. */
  key: string | undefined;
  kind: number;
}

/** In place of an array literal, for the reason that `constructorFor` gives. */
const listOf = (...items: unknown[]): unknown[] => items;

/**
 * One for each instance of the module. Its members are not `#private`, which would make them too
 * large to be inlined into constructors.
 */
export class ValueBuilder {
  /** Whether the last message had a key such as `__proto__`, for which each library has a rule. */
  hasReservedKey = false;
  /** By slot. They are dropped when the module has forgotten its shapes. */
  private constructors: (Constructor | undefined)[] = [];
  private rootConstructors: (Constructor | undefined)[] = [];
  private generation = 0;
  private message = 0;
  private isShort = false;
  /** The current window of the message's bytes. */
  private ascii = '';
  private asciiStart = 0;
  private asciiEnd = 0;
  /** The current window of the strings that the module has turned into UTF-16. */
  private text = '';
  private textStart = 0;
  private textEnd = 0;

  constructor(private readonly memory: Memory) {}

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
        ? (this.rootConstructors[slot] ?? this.learn(root, true))(this, root)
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

  /** The token after the value at `at`. */
  after(at: number): number {
    const { words } = this.memory;
    return at + (words[at] >= ARRAY ? TOKEN * words[at + 3] : TOKEN);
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
    if (head > OBJECT) return (this.constructors[head >>> 16] ?? this.learn(at, false))(this, at);
    if (head === ARRAY) return this.readArray(at + TOKEN, words[at + 2]);
    return head === OBJECT ? this.readObject(at + TOKEN, words[at + 2]) : this.readText(at);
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
    // Pushing to an empty array makes room for 17 elements.
    if (count === 0) return listOf();
    if (count === 1) return listOf(this.read(first));
    const second = this.after(first);
    if (count === 2) return listOf(this.read(first), this.read(second));
    if (count === 3)
      return listOf(this.read(first), this.read(second), this.read(this.after(second)));
    // Only a literal keeps numbers unboxed, and those hold nothing else in the old generation.
    const kind = this.memory.words[first];
    const array = kind === INTEGER || kind === DECIMAL ? [] : listOf();
    for (let at = first; array.length < count; at = this.after(at)) array.push(this.read(at));
    return array;
  }

  private readObject(first: number, count: number): object {
    const object: Record<string, unknown> = {};
    let isSparse = false;
    for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN)) {
      const kind = this.memory.words[at] & 0xffff;
      if (kind === NULL) continue;
      const key = kind === ASCII ? this.readAscii(at) : this.decodeKey(at);
      if (!isSparse && isIndexAbove(HIGHEST_DENSE_INDEX + 2 * count, key)) {
        // From now on V8 keeps the object's indexes in a table.
        object[HIGHEST_INDEX] = 0;
        isSparse = delete object[HIGHEST_INDEX];
      }
      const value = this.read(at + TOKEN);
      if (isReserved(key)) this.addReserved(object, key, value);
      else object[key] = value;
    }
    return object;
  }

  /** Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype. */
  private addReserved(object: object, key: string, value: unknown): void {
    this.hasReservedKey = true;
    const ordinary = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(object, key, ordinary);
  }

  /** Keys stay in UTF-8, because those of a known shape are never read. */
  private decodeKey(at: number): string {
    const { words, text } = this.memory;
    const start = this.message + words[at + 2];
    return text.utf8Slice(start, start + words[at + 3]);
  }

  /** Makes the constructor for the shape of the object at `object`. */
  private learn(object: number, isRoot: boolean): Constructor {
    const { words } = this.memory;
    const members: Member[] = [];
    // Spelling saves nothing once a long string, or a nested one, needs a window anyway.
    let needsWindow = false;
    for (let at = object + TOKEN; members.length < words[object + 2]; at = this.after(at + TOKEN)) {
      const key = (words[at] & 0xffff) === NULL ? undefined : this.decodeKey(at);
      const kind = words[at + TOKEN];
      members.push({ key, kind });
      const isLong = kind === ASCII ? words[at + TOKEN + 3] > LONGEST_SPELLED : kind >= ARRAY;
      needsWindow ||= isLong && key !== undefined;
    }
    const made =
      constructorFor(members, isRoot && (this.isShort || !needsWindow)) ??
      ((builder, at) => builder.readObject(at + TOKEN, members.length));
    (isRoot ? this.rootConstructors : this.constructors)[words[object] >>> 16] = made;
    return made;
  }
}

/**
 * Code for just these keys is several times faster than adding them one by one. It tries each member
 * as the kind that it had before. A key enters the code only as a JSON string.
 */
function constructorFor(members: Member[], spells: boolean): Constructor | undefined {
  const kept = members.flatMap(({ key }, index) => (key === undefined ? [] : [{ key, index }]));
  if (kept.some(({ key }) => isReserved(key))) return undefined;
  const reads = members.slice(0, (kept.at(-1)?.index ?? -1) + 1).map(({ key, kind }, index) => {
    const skip = `at=builder.after(at)+${TOKEN};`;
    if (key === undefined) return skip;
    const usual = usualRead(kind, spells);
    const any = `{var value${index}=builder.read(at);${skip}}`;
    return usual ? `if(${usual.if}){value${index}=${usual.value};at+=${2 * TOKEN}}else${any}` : any;
  });
  const values = kept.map(({ index }) => `value${index}`);
  const keys = kept.map(({ key }) => JSON.stringify(key));
  // A literal is fastest. But once a large message has outlived a collection, V8 would make all
  // objects of that literal in the old generation, which halves the speed.
  const object =
    spells || kept.some(({ key }) => isIndexAbove(HIGHEST_DENSE_INDEX, key))
      ? `{${keys.map((key, index) => `${key}:${values[index]}`)}}`
      : `new Plain(${values})`;
  const body = `const Plain=function(${values}){${keys.map((key, index) => `this[${key}]=${values[index]}`).join(';')}};
    Plain.prototype=Object.prototype;
    return (builder,at)=>{
      const {words,view}=builder.memory;at+=${2 * TOKEN};${reads.join('')}
      return ${object}}`;
  return generate<(all: typeof spellers) => Constructor>('spellers', body)?.(spellers);
}

function usualRead(kind: number, spells: boolean): { if: string; value: string } | undefined {
  if (kind === INTEGER || kind === DECIMAL) {
    return {
      if: `words[at]===${INTEGER}||words[at]===${DECIMAL}`,
      value: 'builder.readNumber(at)',
    };
  }
  if (kind !== ASCII) return undefined;
  if (!spells) return { if: `words[at]===${ASCII}`, value: 'builder.readAscii(at)' };
  return {
    if: `words[at]===${ASCII}&&words[at+3]<=${LONGEST_SPELLED}`,
    value: 'spellers[words[at+3]](view,builder.message+words[at+2])',
  };
}

function isReserved(key: string): boolean {
  return key in Object.prototype || key === 'prototype';
}

function isIndexAbove(highest: number, key: string): boolean {
  return key.charCodeAt(0) <= 0x39 && Number(key) > highest;
}
