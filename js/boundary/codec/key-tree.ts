// The lists of keys that encoded objects have had. A list that comes often is declared to the module
// once, and from then on an object with those keys crosses as a number and its values.

/** Every table here is bounded, since keys may be data. */
const MAX_NODES = 16_384;
const MAX_LISTS = 2048;
const MAX_KEYS = 256;
const SIGHTINGS_TO_DECLARE = 8;
/** A full tree is given up after so many keys or lists that it had no room for. */
const MAX_MISSES = 8 * MAX_NODES;
/** A place whose objects have brought so many more new keys than they have been of use holds maps. */
const NEW_KEYS_OF_A_MAP = 512;
const LONGEST_KEY = 128;
/** Written in JSON as it is. */
const PLAIN_KEY = /^[ !#-[\]-\ud7ff]*$/;

/** Generated code that copies an object with one list of keys. It takes each value from `copy`. */
export type Copier = (copy: { isSpoiled: boolean; array(length: number): object }) => object;

/** The list of keys that leads to this node. */
export class KeyNode {
  /** Of the list, once it is declared. */
  number = -1;
  sightings = 0;
  /** The child that was followed last. It nearly always is the next one too. */
  next: KeyNode | undefined = undefined;
  /** The first key of the last object that stood under this key. */
  inner: KeyNode | undefined = undefined;
  /** Made with the second child. */
  children: Map<string, KeyNode> | undefined = undefined;
  /** Rises with each new key of the objects under this key, and falls with each declared object. */
  novelty = 0;
  private lastKeys: string[] = [];
  private values: KeyNode | undefined = undefined;

  constructor(
    readonly key: string,
    readonly parent: KeyNode | undefined,
    readonly count: number,
    /** Otherwise it lives only while its object is read. */
    readonly isKept: boolean,
  ) {}

  /** Whether the objects under this key have keys that are data, and would only clutter the tree. */
  get holdsMaps(): boolean {
    return this.novelty > NEW_KEYS_OF_A_MAP;
  }

  /** The same keys twice in a row are no data after all. */
  countMap(keys: string[]): void {
    if (keys.length === 0 || keys.length > MAX_KEYS) return;
    const { lastKeys } = this;
    const isSame = keys.length === lastKeys.length && keys.every((key, at) => key === lastKeys[at]);
    if (isSame) this.novelty = Math.max(0, NEW_KEYS_OF_A_MAP - 2 * keys.length);
    if (keys.every((key) => key.length <= LONGEST_KEY)) this.lastKeys = keys;
  }

  /** What the values of such a map stand under, in place of their keys. */
  mapValues(): KeyNode {
    this.values ??= new KeyNode('', undefined, 0, false);
    return this.values;
  }

  keys(): string[] {
    const keys = [];
    for (let node: KeyNode = this; node.parent; node = node.parent) keys.push(node.key);
    return keys.reverse();
  }
}

export class KeyTree {
  readonly root = new KeyNode('', undefined, 0, true);
  /** By number, in the form that the module takes. */
  readonly declared: string[] = [];
  /** By the same numbers. */
  readonly copiers: Copier[] = [];
  readonly #tops: KeyNode[] = [];
  #nodes = 0;
  #misses = 0;

  get isOutdated(): boolean {
    return this.#misses > MAX_MISSES;
  }

  /** What the messages of the contract in this slot stand under. */
  top(slot: number): KeyNode {
    this.#tops[slot] ??= new KeyNode('', undefined, 0, false);
    return this.#tops[slot];
  }

  child(parent: KeyNode, key: string, under: KeyNode): KeyNode {
    const { next } = parent;
    const child =
      (next?.key === key ? next : parent.children?.get(key)) ?? this.#add(parent, key, under);
    if (child.isKept) parent.next = child;
    return child;
  }

  /** Counts an object whose list has no number yet, and may give it one. */
  count(node: KeyNode): void {
    if (++node.sightings < SIGHTINGS_TO_DECLARE || node === this.root) return;
    if (this.declared.length === MAX_LISTS) this.#misses++;
    else node.number = this.declared.push(node.keys().join('"')) - 1;
  }

  #add(parent: KeyNode, key: string, under: KeyNode): KeyNode {
    under.novelty++;
    const hasRoom = this.#nodes < MAX_NODES;
    if (!hasRoom) this.#misses++;
    const isKept =
      hasRoom &&
      parent.isKept &&
      parent.count < MAX_KEYS &&
      key.length <= LONGEST_KEY &&
      PLAIN_KEY.test(key);
    const child = new KeyNode(key, parent, parent.count + 1, isKept);
    if (!isKept) return child;
    this.#nodes++;
    if (parent.next) {
      parent.children ??= new Map([[parent.next.key, parent.next]]);
      parent.children.set(key, child);
    }
    return child;
  }
}
