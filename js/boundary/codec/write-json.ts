// Reads a JavaScript value, each property once, into JSON text. It stops where JSON.stringify
// would change or drop something. Key order, numbers, depth and size are judged in Rust.
import { whyNotData } from '../plain-data.js';
import { RecentKeys } from './recent-keys.js';

/** The highest size limit, past which there is no point in going on. */
const GIVE_UP_BYTES = 16 * 1024 * 1024;
/** Deeper than Rust accepts. It only has to end the recursion. */
const GIVE_UP_DEPTH = 128;
/** Above this length, Node's own routines beat a loop over the characters. */
const SHORT_STRING = 96;
/** Room is checked once for each value. This is enough for all that may come before the next. */
const SLACK = 2 * SHORT_STRING + 2 * GIVE_UP_DEPTH;
const KEPT_BUFFER_BYTES = 4 * 1024 * 1024;

const QUOTE = 0x22;
const COMMA = 0x2c;
const MINUS = 0x2d;
const ZERO = 0x30;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

const { hasOwnProperty: hasOwn } = Object.prototype;

/** Thrown where the text breaks off before the end of the value. */
export class Unfinished {
  constructor(
    readonly length: number,
    /** What it breaks off at, in the words of src/report/wording.rs. Otherwise it is size. */
    readonly unsupported?: string,
    /** A lower bound on the bytes that were left out because of size. */
    readonly unwritten = 0,
  ) {}
}

/** Its private methods take the position to write at, and return the one after. */
export class JsonWriter {
  bytes: Buffer = Buffer.allocUnsafeSlow(4096);
  #view = new DataView(this.bytes.buffer);
  #lastSafePosition = this.bytes.length - SLACK;
  readonly #ancestors: object[] = [];
  readonly #keys = new RecentKeys();

  /** Returns the length of the text. */
  write(value: unknown): number | Unfinished {
    try {
      return this.#value(value, 0);
    } catch (thrown) {
      this.#ancestors.length = 0;
      if (thrown instanceof Unfinished) return thrown;
      throw thrown;
    }
  }

  get worthKeeping(): boolean {
    return this.#lastSafePosition <= KEPT_BUFFER_BYTES;
  }

  #value(value: unknown, at: number): number {
    if (at > this.#lastSafePosition) this.#makeRoom(at, 1);
    if (typeof value === 'string') return this.#string(value, at);
    if (typeof value === 'number') return this.#number(value, at);
    if (typeof value === 'boolean') return this.#ascii(value ? 'true' : 'false', at);
    if (typeof value !== 'object') throw new Unfinished(at, typeof value);
    return value === null ? this.#ascii('null', at) : this.#container(value, at);
  }

  #container(value: object, at: number): number {
    const ancestors = this.#ancestors;
    const reason = ancestors.includes(value) ? 'cycle' : whyNotData(value);
    if (reason !== undefined) throw new Unfinished(at, reason);
    if (ancestors.length === GIVE_UP_DEPTH) throw new Unfinished(at);
    ancestors.push(value);
    const end = Array.isArray(value)
      ? this.#array(value, at)
      : this.#object(value as Record<string, unknown>, at);
    ancestors.pop();
    return end;
  }

  #array(array: unknown[], start: number): number {
    let at = this.#mark(0x5b, start);
    for (let index = 0, count = array.length; index < count; index++) {
      at = this.#value(array[index], index === 0 ? at : this.#mark(COMMA, at));
    }
    return this.#mark(0x5d, at);
  }

  #object(object: Record<string, unknown>, start: number): number {
    let at = this.#mark(0x7b, start);
    // V8 reads a property faster inside for-in than by a key from Object.keys.
    for (const key in object) {
      if (!hasOwn.call(object, key)) continue;
      const value = object[key];
      if (value === undefined) continue;
      at = this.#value(value, this.#key(key, at === start + 1 ? at : this.#mark(COMMA, at)));
    }
    return this.#mark(0x7d, at);
  }

  #key(key: string, at: number): number {
    const slot = this.#keys.slotFor(key);
    if (this.#keys.holds(slot, key)) return this.#keys.copy(slot, this.#view, at);
    const end = this.#mark(COLON, this.#string(key, at));
    this.#keys.remember(slot, key, this.#view, at, end);
    return end;
  }

  #string(text: string, start: number): number {
    const count = text.length;
    if (count > SHORT_STRING) return this.#escaped(text, start);
    const { bytes } = this;
    let at = start;
    bytes[at++] = QUOTE;
    for (let index = 0; index < count; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7f || code === QUOTE || code === BACKSLASH) {
        return this.#escaped(text, start);
      }
      bytes[at++] = code;
    }
    bytes[at++] = QUOTE;
    return at;
  }

  /** JSON.stringify escapes a lone surrogate, so it reaches Rust and is refused there. */
  #escaped(text: string, at: number): number {
    if (text.length > GIVE_UP_BYTES) throw new Unfinished(at, undefined, text.length + 2);
    const json = JSON.stringify(text);
    const atMost = 3 * json.length;
    this.#makeRoom(at, at + atMost <= GIVE_UP_BYTES ? atMost : Buffer.byteLength(json));
    return at + this.bytes.write(json, at);
  }

  #number(value: number, at: number): number {
    if (!Number.isFinite(value)) throw new Unfinished(at, 'number');
    if (!(Math.abs(value) < 1e9 && Number.isInteger(value))) return this.#ascii(`${value}`, at);
    // Small integers are the usual numbers, and making a string of each costs more than this.
    let rest = Math.abs(value) | 0;
    const first = value < 0 ? this.#mark(MINUS, at) : at;
    let last = first;
    for (let power = 10; power <= rest; power *= 10) last++;
    for (let place = last; place >= first; place--, rest = (rest / 10) | 0) {
      this.bytes[place] = ZERO + (rest % 10);
    }
    return last + 1;
  }

  #ascii(text: string, at: number): number {
    const { bytes } = this;
    for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
    return at + text.length;
  }

  #mark(byte: number, at: number): number {
    this.bytes[at] = byte;
    return at + 1;
  }

  #makeRoom(at: number, count: number): void {
    if (at + count <= this.#lastSafePosition) return;
    if (at + count > GIVE_UP_BYTES) throw new Unfinished(at, undefined, count);
    this.#lastSafePosition = Math.min(2 * (at + count), GIVE_UP_BYTES);
    const larger = Buffer.allocUnsafeSlow(this.#lastSafePosition + SLACK);
    this.bytes.copy(larger, 0, 0, at);
    this.bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}
