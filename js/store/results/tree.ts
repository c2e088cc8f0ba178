// Writes a value as a tree of JSON. An object is repeated wherever it is reached, but a link that
// closes a cycle is left out.
import { type Graph, graphOf, Vertex } from './graph.js';
import { DEEPEST, LEFT_OUT, tagged, taggedScalar } from './tags.js';

/** Says which paths through entities that refer to each other are followed. */
interface Reach {
  /** How many steps longer than the shortest path to an entity a path may be. */
  readonly detour: number;
  /** Whether each entity is written in one place only. */
  readonly isOnce: boolean;
  /** How many bytes the repeats may add before this reach is given up. */
  readonly repeatBytes: number;
}

/**
 * The paths may be too many to follow, so the first of these that fits is used. Each of them has
 * every entity, with all its own data, at the place that is nearest to the root.
 */
const REACHES: readonly Reach[] = [
  { detour: Infinity, isOnce: false, repeatBytes: 2 ** 18 },
  // A list and its item are two steps.
  { detour: 2, isOnce: false, repeatBytes: 2 ** 22 },
  { detour: 0, isOnce: true, repeatBytes: Infinity },
];

/** Returns `LEFT_OUT` if nothing can be kept. Calls `onLoss` for each part that it leaves out. */
export function tag(value: unknown, onLoss = () => {}): unknown {
  const graph = graphOf(value, onLoss);
  let json: unknown;
  for (const reach of REACHES) {
    const writer = new TreeWriter(graph, reach, onLoss);
    json = writer.write(graph.root, 0, 0);
    if (!writer.hasGivenUp) break;
  }
  return json;
}

class TreeWriter {
  readonly #reach: Reach;
  readonly #onLoss: () => void;
  /** The ancestors of the vertex that is being written, or under `isOnce` every entity so far. */
  readonly #entered = new Set<Vertex>();
  /** The JSON of each shared vertex that leads into no cycle, for each depth that it has had. */
  readonly #shared = new Map<Vertex, { json: unknown; bytes: number }[]>();
  readonly #reachedWithin = new Map<Vertex, number>();
  readonly #mostBytes: number;
  #bytes = 0;

  constructor({ vertices }: Graph, reach: Reach, onLoss: () => void) {
    this.#reach = reach;
    this.#onLoss = onLoss;
    this.#mostBytes = vertices.reduce((sum, { size }) => sum + size, reach.repeatBytes);
  }

  get hasGivenUp(): boolean {
    return this.#bytes > this.#mostBytes;
  }

  /** `steps` counts the vertices on the way here, and `depth` the levels of JSON and its tags. */
  write(part: unknown, steps: number, depth: number): unknown {
    if (!(part instanceof Vertex)) return part;
    if (this.hasGivenUp) return LEFT_OUT;
    if (depth > DEEPEST) return this.#leaveOut();
    if (part.cyclicMembers > 0) return this.#writeEntity(part, steps, depth);
    if (part.parents.length < 2) return this.#writeMembers(part, steps, depth);
    const byDepth = this.#shared.get(part) ?? [];
    this.#shared.set(part, byDepth);
    const before = this.#bytes;
    byDepth[depth] ??= {
      json: this.#writeMembers(part, steps, depth),
      bytes: this.#bytes - before,
    };
    this.#bytes = before + byDepth[depth].bytes;
    return byDepth[depth].json;
  }

  #writeEntity(vertex: Vertex, steps: number, depth: number): unknown {
    const { detour, isOnce } = this.#reach;
    if (this.#entered.has(vertex) || steps - detour > this.#distanceOf(vertex)) {
      return this.#leaveOut();
    }
    this.#entered.add(vertex);
    const json = this.#writeMembers(vertex, steps, depth);
    if (!isOnce) this.#entered.delete(vertex);
    return json;
  }

  /** A list counts as no nearer than its items, so that it is left out where it would have none. */
  #distanceOf(vertex: Vertex): number {
    const { type, members, cyclicMembers, distance } = vertex;
    if (type === 'Object' || cyclicMembers < members.length) return distance;
    const known =
      this.#reachedWithin.get(vertex) ??
      (members as Vertex[]).reduce((most, item) => Math.max(most, item.distance - 1), -1);
    this.#reachedWithin.set(vertex, known);
    return known;
  }

  #writeMembers({ type, names, members, size }: Vertex, steps: number, depth: number): unknown {
    this.#bytes += size;
    const isPlain =
      type === 'Array' ||
      (type === 'Object' && names.every((name) => name !== '$' && name.isWellFormed()));
    const inner = depth + (isPlain ? 1 : type === 'Object' ? 3 : 2);
    const written = members.map((member) => this.write(member, steps + 1, inner));
    if (type === 'Map')
      return tagged(
        type,
        written.filter((entry) => entry !== LEFT_OUT),
      );
    if (type !== 'Object') {
      const items = written.map((json) => (json === LEFT_OUT ? tagged('undefined') : json));
      return isPlain ? items : tagged(type, items);
    }
    const entries = names.flatMap((name, at) =>
      written[at] === LEFT_OUT ? [] : [[isPlain ? name : taggedScalar(name), written[at]]],
    );
    return isPlain ? Object.fromEntries(entries) : tagged(type, entries);
  }

  #leaveOut(): typeof LEFT_OUT {
    this.#onLoss();
    return LEFT_OUT;
  }
}
