// Builds an accepted message from its blueprint. src/blueprint/mod.rs defines the words.
import type { Core } from './core.js';

type Constructor = () => object;

/**
 * One string is copied out of the module for about this many characters, and short strings are
 * slices of it. A slice keeps its parent alive, so this is the most that a kept id can hold on to.
 */
const WINDOW = 1024;
const LITERALS = [null, false, true];

/** By slot. Rust decides what each slot holds, and says so before it first uses one. */
const constructors = new Array<Constructor>(512);
let canGenerateCode = true;

// The reading position. Building calls no user code, so it is never re-entered.
let core: Core | undefined;
let words: Int32Array | undefined;
let next = 0;
let nextNumber = 0;
let message = 0;
let messageLength = 0;
let ascii = '';
let asciiStart = 0;
let textAddress = 0;
let textLength = 0;
let nextText = 0;
let text = '';
let textStart = 0;

/** `address` and `length` are those of the message's bytes. */
export function buildValue(from: Core, address: number, length: number): unknown {
  core = from;
  words = from.words;
  next = words[from.results] >>> 2;
  nextNumber = words[from.results + 1] >>> 3;
  textAddress = words[from.results + 2];
  textLength = words[from.results + 3];
  message = address;
  messageLength = length;
  ascii = text = '';
  asciiStart = textStart = nextText = 0;
  return read();
}

function read(): unknown {
  const word = (words as Int32Array)[next++];
  const operand = word >> 4;
  switch (word & 15) {
    case 0:
      return readAscii((words as Int32Array)[next++], operand);
    case 1:
      return readText(operand);
    case 2:
      return operand;
    case 3:
      return (core as Core).doubles[nextNumber++];
    case 4:
      return LITERALS[operand];
    case 5:
      return readArray(operand);
    case 6:
      return readObject(operand);
    case 7:
      return constructors[operand]();
    default:
      constructors[operand] = constructorFor(read() as string[]);
      return constructors[operand]();
  }
}

function readAscii(start: number, length: number): string {
  const end = start + length;
  if (start < asciiStart || end > asciiStart + ascii.length) {
    const windowEnd = Math.max(end, Math.min(start + WINDOW, messageLength));
    ascii = (core as Core).bytes.toString('latin1', message + start, message + windowEnd);
    asciiStart = start;
  }
  return ascii.substring(start - asciiStart, end - asciiStart);
}

function readText(length: number): string {
  const start = nextText;
  nextText += length;
  if (nextText > textStart + text.length) {
    const windowEnd = Math.max(nextText, Math.min(start + WINDOW, textLength));
    text = (core as Core).bytes.toString(
      'utf16le',
      textAddress + 2 * start,
      textAddress + 2 * windowEnd,
    );
    textStart = start;
  }
  return text.substring(start - textStart, nextText - textStart);
}

function readArray(count: number): unknown[] {
  const array = [];
  for (let index = 0; index < count; index++) array.push(read());
  return array;
}

function readObject(count: number): object {
  const object = {};
  for (let index = 0; index < count; index++) addProperty(object, read() as string, read());
  return object;
}

function addProperty(object: Record<string, unknown>, key: string, value: unknown): void {
  // Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype.
  if (key in Object.prototype) {
    Object.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  } else {
    object[key] = value;
  }
}

/** An object literal is several times faster than adding the same properties one by one. */
function constructorFor(keys: string[]): Constructor {
  if (canGenerateCode) {
    // A key enters the code only as a JSON string. Uncomputed, "__proto__" would set the prototype.
    const names = keys.map((key) => (key === '__proto__' ? '["__proto__"]' : JSON.stringify(key)));
    const literal = `{${names.map((name) => `${name}:read()`).join()}}`;
    try {
      return new Function('read', `return () => (${literal})`)(read);
    } catch {
      canGenerateCode = false;
    }
  }
  return () => {
    const object = {};
    for (const key of keys) addProperty(object, key, read());
    return object;
  };
}
