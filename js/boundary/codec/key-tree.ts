// A trie of the key lists that encoded objects have had. A frequent list is declared to Rust once.
// From then on, an object with those keys is passed as the list's number and its values.

/** Every table here is bounded, since keys may be data. */
const MAX_NODES = 16_384;
const MAX_LISTS = 2048;
const MAX_KEYS = 256;
const SIGHTINGS_TO_DECLARE = 8;
/** A full tree is replaced after this many keys or lists have found no room in it. */
const MAX_MISSES = 8 * MAX_NODES;
/** Once a node's `novelty` exceeds this, the objects under its key are treated as maps. */
const NEW_KEYS_OF_A_MAP = 512;
const LONGEST_KEY = 128;
/** Matches a key that needs no escaping in JSON. */
const PLAIN_KEY = /^[ !#-[\]-\ud7ff]*$/;

/** Generated code that copies an object with one list of keys. It takes each value from `copy`. */
export type Copier = (copy: { isSpoiled: boolean; array(length: number): object }) => object;

/** A node of the trie. It stands for the list of keys on the path from the root to the node. */
export class KeyNode {
  /** The number under which the list was declared, or -1 if it has not been declared. */
  number = -1;
  sightings = 0;
  /** The child that was followed last. The next object nearly always follows the same child. */
  next: KeyNode | undefined = undefined;
  /** The node for the first key of the last object that was found under this key. */
  inner: KeyNode | undefined = undefined;
  /** This map is created only when the node gets a second child. */
  children: Map<string, KeyNode> | undefined = undefined;
  /**
   * Measures how much the keys vary among the objects under this key. It rises with each new key,
   * and falls with each object whose key list is already declared.
   */
  novelty = 0;
  private lastKeys: string[] = [];
  private values: KeyNode | undefined = undefined;

  constructor(
    readonly key: string,
    readonly parent: KeyNode | undefined,
    readonly count: number,
    /** Whether the node is stored in the tree. If not, it lives only while its object is read. */
    readonly isKept: boolean,
  ) {}

  /** Whether the objects under this key are maps, whose keys are data that would fill the tree. */
  get holdsMaps(): boolean {
    return this.novelty > NEW_KEYS_OF_A_MAP;
  }

  /**
   * Notes a map's keys. If the same keys come twice in a row, the objects are records after all.
   */
  countMap(keys: string[]): void {
    if (keys.length === 0 || keys.length > MAX_KEYS) return;
    const { lastKeys } = this;
    const isSame = keys.length === lastKeys.length && keys.every((key, at) => key === lastKeys[at]);
    if (isSame) this.novelty = Math.max(0, NEW_KEYS_OF_A_MAP - 2 * keys.length);
    if (keys.every((key) => key.length <= LONGEST_KEY)) this.lastKeys = keys;
  }

  /** Returns the one node that stands in for every key of the maps under this key. */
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
  /** The declared key lists, by number. Each list is joined with `"`, as Rust expects. */
  readonly declared: string[] = [];
  /** The copier of each declared list, by the list's number. */
  readonly copiers: Copier[] = [];
  readonly #contractNodes: KeyNode[] = [];
  #nodes = 0;
  #misses = 0;

  get isOutdated(): boolean {
    return this.#misses > MAX_MISSES;
  }

  /** Returns the node that acts as the parent key for whole messages of the contract in `slot`. */
  top(slot: number): KeyNode {
    this.#contractNodes[slot] ??= new KeyNode('', undefined, 0, false);
    return this.#contractNodes[slot];
  }

  child(parent: KeyNode, key: string, under: KeyNode): KeyNode {
    const { next } = parent;
    const child =
      (next?.key === key ? next : parent.children?.get(key)) ?? this.#add(parent, key, under);
    if (child.isKept) parent.next = child;
    return child;
  }

  /** Counts an object whose key list is not declared, and declares the list once it is frequent. */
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
