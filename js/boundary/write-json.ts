// Reads a JavaScript value, each property once, into JSON text. It stops where JSON.stringify
// would change or drop something. Key order, numbers, depth and size are judged in Rust.
import { whyNotData } from './plain-data.js';

/** The highest size limit, past which there is no point in going on. */
const GIVE_UP_BYTES = 16 * 1024 * 1024;
/** Deeper than Rust accepts. It only has to end the recursion. */
const GIVE_UP_DEPTH = 128;
/** Above this length, Node's own routines beat a loop over the characters. */
const SHORT_STRING = 96;
const KEPT_BUFFER_BYTES = 4 * 1024 * 1024;

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

const { hasOwnProperty: hasOwn } = Object.prototype;

/** Its methods return false if the text breaks off before the end of the value. */
export class JsonWriter {
  bytes: Buffer = Buffer.allocUnsafeSlow(4096);
  length = 0;
  /** What the text breaks off at, in the words of src/report/wording.rs. Otherwise it is size. */
  unsupported: string | undefined;
  /** A lower bound on the bytes that were left out because of size. */
  unwritten = 0;
  readonly #ancestors: object[] = [];

  write(value: unknown): boolean {
    this.length = this.unwritten = 0;
    this.unsupported = undefined;
    return this.#value(value);
  }

  get worthKeeping(): boolean {
    return this.bytes.length <= KEPT_BUFFER_BYTES && this.#ancestors.length === 0;
  }

  #value(value: unknown): boolean {
    if (typeof value === 'string') return this.#string(value);
    if (typeof value === 'number') {
      return Number.isFinite(value) ? this.#ascii(`${value}`) : this.#refuse('number');
    }
    if (typeof value === 'boolean') return this.#ascii(value ? 'true' : 'false');
    if (typeof value !== 'object') return this.#refuse(typeof value);
    if (value === null) return this.#ascii('null');

    const ancestors = this.#ancestors;
    const reason = ancestors.includes(value) ? 'cycle' : whyNotData(value);
    if (reason !== undefined) return this.#refuse(reason);
    if (ancestors.length === GIVE_UP_DEPTH) return false;
    ancestors.push(value);
    const whole = Array.isArray(value)
      ? this.#array(value)
      : this.#object(value as Record<string, unknown>);
    ancestors.pop();
    return whole;
  }

  #array(array: unknown[]): boolean {
    if (!this.#mark(0x5b)) return false;
    for (let index = 0, count = array.length; index < count; index++) {
      if (index > 0 && !this.#mark(COMMA)) return false;
      if (!this.#value(array[index])) return false;
    }
    return this.#mark(0x5d);
  }

  #object(object: Record<string, unknown>): boolean {
    if (!this.#mark(0x7b)) return false;
    let first = true;
    // V8 reads a property faster inside for-in than by a key from Object.keys.
    for (const key in object) {
      if (!hasOwn.call(object, key)) continue;
      const value = object[key];
      if (value === undefined) continue;
      if (!first && !this.#mark(COMMA)) return false;
      if (!this.#string(key) || !this.#mark(COLON) || !this.#value(value)) return false;
      first = false;
    }
    return this.#mark(0x7d);
  }

  #string(text: string): boolean {
    const count = text.length;
    if (!this.#makeRoom(count + 2)) return false;
    if (count > SHORT_STRING) return this.#escaped(text);
    const { bytes } = this;
    let at = this.length;
    bytes[at++] = QUOTE;
    for (let index = 0; index < count; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7f || code === QUOTE || code === BACKSLASH)
        return this.#escaped(text);
      bytes[at++] = code;
    }
    bytes[at++] = QUOTE;
    this.length = at;
    return true;
  }

  /** JSON.stringify escapes a lone surrogate, so it reaches Rust and is refused there. */
  #escaped(text: string): boolean {
    const json = JSON.stringify(text);
    const atMost = 3 * json.length;
    if (!this.#makeRoom(this.length + atMost <= GIVE_UP_BYTES ? atMost : Buffer.byteLength(json)))
      return false;
    this.length += this.bytes.write(json, this.length);
    return true;
  }

  #ascii(text: string): boolean {
    if (!this.#makeRoom(text.length)) return false;
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++)
      bytes[length + index] = text.charCodeAt(index);
    this.length = length + text.length;
    return true;
  }

  #mark(byte: number): boolean {
    if (!this.#makeRoom(1)) return false;
    this.bytes[this.length++] = byte;
    return true;
  }

  #makeRoom(count: number): boolean {
    return this.length + count <= this.bytes.length || this.#grow(count);
  }

  #grow(count: number): boolean {
    const needed = this.length + count;
    if (needed > GIVE_UP_BYTES) {
      this.unwritten = count;
      return false;
    }
    const larger = Buffer.allocUnsafeSlow(Math.min(2 * needed, GIVE_UP_BYTES));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    return true;
  }

  #refuse(what: string): false {
    this.unsupported = what;
    return false;
  }
}
