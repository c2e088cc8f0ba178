// Flattens a JavaScript value into the cells that src/wasm/flat/mod.rs defines. Each property is
// read once. Reading stops at anything that JSON.stringify would change or drop. Rust makes every
// other check, and writes the JSON.
import { whyNotData } from '../plain-data.js';
import type { Binding, Core } from '../wasm/core.js';
import {
  ARRAY,
  BIGINT,
  BREAK,
  Cells,
  DATE,
  DECLARED,
  DOUBLE,
  FALSE,
  FIRST_WORD,
  INLINE_UNITS,
  INTEGER,
  NULL,
  OBJECT,
  STRING,
  TRUE,
} from './cells.js';
import { ValueCopy } from './copy-value.js';
import { type KeyNode, KeyTree } from './key-tree.js';
import { sentTextOf } from './sent-dates.js';

/**
 * Reading stops at this size, which is safely above the highest `maxBytes`. Each word and each
 * character that has been read stands for at least one byte of JSON.
 */
const GIVE_UP_SIZE = 16 * 1024 * 1024 + 1024;
/** This limit only ends the recursion. Rust enforces the real limit, which is lower. */
const GIVE_UP_DEPTH = 128;
/** The most words that one value takes, which is two cells. */
const VALUE_WORDS = 4;
const MAX_KEPT_WORDS = 256 * 1024;

const { hasOwnProperty: hasOwn } = Object.prototype;

/** An object or array that is being read, linked to the containers around it. */
interface Ancestor {
  container: object;
  depth: number;
  parent: Ancestor | undefined;
}

/** Why reading stopped before the end of the value. */
interface Break {
  /**
   * The unsupported value's kind, as src/report/wording.rs names it. It is undefined if reading
   * stopped because of size or depth.
   */
  unsupported?: string;
  /** A lower bound on the bytes that were left out because of size. */
  unwritten: number;
}

/** Shortens a huge key. What remains is still long enough for Rust to refuse the value. */
const truncateKey = (key: string) => (key.length > GIVE_UP_SIZE ? key.slice(0, GIVE_UP_SIZE) : key);

/** The reusable buffer. It is unset while in use, since a getter may itself call encode. */
let idleCells: Cells | undefined;
let keyTree = new KeyTree();
/**
 * How much text the next message may store inline. Similar messages tend to follow one another, so
 * inlining is skipped if the last message's text did not all fit.
 */
let inlineRoom = INLINE_UNITS;

/**
 * A value in the form of cells. Each message gets a new instance, because V8 stores a new string
 * faster into a new object than into an old one. The members are not `#private`, because that would
 * make the methods too large to inline. A method that reads a value returns whether reading should
 * continue.
 */
export class FlatValue {
  private broken: Break | undefined = undefined;
  private readonly tree: KeyTree;
  private readonly takesNativeValues: boolean;
  private cells: Cells;
  private words: Int32Array;
  private at = FIRST_WORD;
  /** Past this position, `makeRoom` must be called before the next value. */
  private lastSafe: number;
  private inlineUnits = 0;
  /**
   * The strings that are not inline. One copy of their concatenation beats reading each character.
   */
  private text = '';
  /** The total length of the keys that have yet to be appended to `text`. */
  private pendingKeyLength = 0;

  constructor(
    value: unknown,
    { slot, takesNativeValues }: Binding,
    /** If given, this array collects the strings that `copy` needs. */
    private readonly strings?: string[],
  ) {
    if (keyTree.isOutdated) keyTree = new KeyTree();
    this.tree = keyTree;
    this.takesNativeValues = takesNativeValues;
    this.cells = idleCells ?? new Cells(1024);
    idleCells = undefined;
    this.words = this.cells.words;
    this.lastSafe = this.words.length - VALUE_WORDS;
    this.value(value, this.tree.top(slot), undefined);
  }

  /** Roughly a lower bound on the size of the value's JSON, in bytes. */
  get size(): number {
    return this.at + this.text.length + this.pendingKeyLength;
  }

  /** Passes the value to Rust. Returns false if reading stopped early, and Rust has refused it. */
  writeTo(core: Core, slot: number): boolean {
    const { declared } = this.tree;
    if (core.keyLists !== declared) {
      core.keyLists = declared;
      core.keyListCount = 0;
    }
    for (; core.keyListCount < declared.length; core.keyListCount++) {
      core.api.declare_keys(core.keyListCount, declared[core.keyListCount]);
    }
    core.memory.writeValue(this.cells.views.of(this.at), this.text);
    inlineRoom = this.inlineUnits + this.text.length < INLINE_UNITS ? INLINE_UNITS : 0;
    if (this.words.length <= MAX_KEPT_WORDS) idleCells = this.cells;
    if (this.broken === undefined) return true;
    core.api.refuse_unfinished(slot, this.broken.unsupported, this.broken.unwritten);
    return false;
  }

  /**
   * Returns a copy of the value, or undefined if it cannot be copied from its cells. Call it before
   * another value is read, since the cells are reused.
   */
  copy(): unknown {
    const copy = new ValueCopy(this.words, this.cells.doubles, this.strings ?? [], this.tree);
    const value = copy.next();
    return copy.isSpoiled ? undefined : value;
  }

  /** `under` is the node of the key that holds this value, or that holds its enclosing array. */
  private value(value: unknown, under: KeyNode, parent: Ancestor | undefined): boolean {
    if (this.at > this.lastSafe && !this.makeRoom()) return false;
    if (typeof value === 'string') return this.string(value);
    if (typeof value === 'number') return this.number(value);
    if (typeof value === 'boolean') return this.push(value ? TRUE : FALSE, 0);
    if (typeof value !== 'object') return this.otherScalar(value);
    return value === null ? this.push(NULL, 0) : this.container(value, under, parent);
  }

  private push(head: number, data: number): true {
    const { words, at } = this;
    words[at] = head;
    words[at + 1] = data;
    this.at = at + 2;
    return true;
  }

  private string(value: string): boolean {
    this.strings?.push(value);
    const { length } = value;
    const start = this.inlineUnits;
    if (start + length >= inlineRoom) return this.joinedString(value);
    const { units } = this.cells;
    for (let index = 0; index < length; index++) units[start + index] = value.charCodeAt(index);
    this.inlineUnits = start + length;
    return this.push((length << 4) | STRING, start);
  }

  private joinedString(value: string): boolean {
    const start = this.text.length;
    if (start + value.length > GIVE_UP_SIZE) return this.stop(undefined, value.length + 2);
    this.text += value;
    return this.push((value.length << 4) | STRING, INLINE_UNITS + start);
  }

  private number(value: number): boolean {
    if ((value | 0) === value) return this.push(INTEGER, value);
    return Number.isFinite(value) ? this.double(DOUBLE, value) : this.stop('number', 0);
  }

  private double(head: number, value: number): true {
    this.push(head, 2);
    this.cells.doubles[this.at >> 1] = value;
    this.at += 2;
    return true;
  }

  private otherScalar(value: unknown): boolean {
    if (typeof value !== 'bigint' || !this.takesNativeValues) return this.stop(typeof value, 0);
    return this.push(BIGINT, 2) && this.string(String(value));
  }

  private otherObject(object: object, reason: string | undefined): boolean {
    if (reason !== 'Date' || !this.takesNativeValues) return this.stop(reason, 0);
    const time = Date.prototype.getTime.call(object);
    const text = sentTextOf(object, time);
    return text === undefined ? this.double(DATE, time) : this.string(text);
  }

  private container(container: object, under: KeyNode, parent: Ancestor | undefined): boolean {
    for (let ancestor = parent; ancestor !== undefined; ancestor = ancestor.parent) {
      if (ancestor.container === container) return this.stop('cycle', 0);
    }
    const reason = whyNotData(container);
    const depth = parent === undefined ? 0 : parent.depth + 1;
    if (reason !== undefined || depth === GIVE_UP_DEPTH) return this.otherObject(container, reason);
    const start = this.at;
    this.at = start + 2;
    const self = { container, depth, parent };
    const head = Array.isArray(container)
      ? this.array(container, under, self)
      : this.object(container as Record<string, unknown>, under, self);
    this.words[start] = head;
    this.words[start + 1] = (this.at - start) >> 1;
    return this.broken === undefined;
  }

  /** Reads the items, and returns the first word of the array's cell. `object` does likewise. */
  private array(array: unknown[], under: KeyNode, self: Ancestor): number {
    const { length } = array;
    let count = 0;
    while (count < length && this.value(array[count++], under, self));
    return (count << 4) | ARRAY;
  }

  private object(object: Record<string, unknown>, under: KeyNode, self: Ancestor): number {
    if (under.holdsMaps) return this.map(object, under, self);
    let node = this.tree.root;
    let expected = under.inner;
    // V8 reads a property faster inside for-in than by a key from Object.keys.
    for (const key in object) {
      if (!hasOwn.call(object, key)) continue;
      const value = object[key];
      if (value === undefined) continue;
      node =
        expected !== undefined && expected.key === key ? expected : this.follow(node, key, under);
      expected = node.next;
      if (!this.value(value, node, self)) break;
    }
    if (node.number >= 0) {
      if (under.novelty > 0) under.novelty--;
      return (node.number << 4) | DECLARED;
    }
    this.tree.count(node);
    return this.spellKeys(node.keys());
  }

  private map(object: Record<string, unknown>, under: KeyNode, self: Ancestor): number {
    const keys: string[] = [];
    const inner = under.mapValues();
    for (const key in object) {
      if (!hasOwn.call(object, key)) continue;
      const value = object[key];
      if (value === undefined) continue;
      keys.push(truncateKey(key));
      this.countPendingKey(key);
      if (!this.value(value, inner, self)) break;
    }
    under.countMap(keys);
    return this.spellKeys(keys);
  }

  /** Counts a key toward the value's size before `spellKeys` appends it to `text`. */
  private countPendingKey(key: string): void {
    this.pendingKeyLength += key.length;
    this.stopIfTooLarge();
  }

  private follow(node: KeyNode, key: string, under: KeyNode): KeyNode {
    const child = this.tree.child(node, truncateKey(key), under);
    if (!child.isKept) this.countPendingKey(key);
    else if (child.count === 1) under.inner = child;
    return child;
  }

  private spellKeys(keys: string[]): number {
    this.grow(this.at + 2 * keys.length);
    let { text } = this;
    for (const key of keys) {
      this.strings?.push(key);
      this.push((key.length << 4) | STRING, INLINE_UNITS + text.length);
      text += key;
    }
    this.pendingKeyLength = Math.max(0, this.pendingKeyLength - (text.length - this.text.length));
    this.text = text;
    this.stopIfTooLarge();
    return (keys.length << 4) | OBJECT;
  }

  /** Reading stops at the next value, since a BREAK cell can stand only in place of a value. */
  private stopIfTooLarge(): void {
    if (this.size > GIVE_UP_SIZE) this.lastSafe = -1;
  }

  private makeRoom(): boolean {
    this.grow(this.at);
    return this.size <= GIVE_UP_SIZE || this.stop(undefined, 1);
  }

  /** Enlarges the buffer, if necessary, so that a value fits at `position`. */
  private grow(position: number): void {
    if (position + VALUE_WORDS <= this.words.length) return;
    this.cells = new Cells(2 * (position + VALUE_WORDS));
    this.cells.words.set(this.words);
    this.words = this.cells.words;
    this.lastSafe = Math.min(this.words.length - VALUE_WORDS, GIVE_UP_SIZE);
  }

  private stop(unsupported: string | undefined, unwritten: number): false {
    this.broken = { unsupported, unwritten };
    this.push(BREAK, 0);
    return false;
  }
}
