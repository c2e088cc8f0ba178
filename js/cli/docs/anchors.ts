// Decides where on the page each definition is shown. Each is shown once, and every other use is a
// link. The page therefore grows with the size of the schemas, not with the number of paths through
// them.
import { type NamedShape, reachableFrom, referencesIn } from '../shapes/shape.js';

export class Anchors {
  /** The definitions that need a section of their own. The set grows as links are written. */
  readonly linked = new Set<NamedShape>();
  readonly #ids = new Map<NamedShape, string>();
  readonly #taken = new Map<string, number>();
  readonly #uses = new Map<NamedShape, number>();

  constructor(roots: NamedShape[]) {
    for (const { shape } of reachableFrom(roots)) {
      for (const { target } of referencesIn(shape)) {
        this.#uses.set(target, (this.#uses.get(target) ?? 0) + 1);
      }
    }
  }

  /** An id like `name` that no other element has. */
  newId(name: string): string {
    const wanted = name.replace(/[^\p{L}\d_./-]+/gu, '-') || '-';
    const times = (this.#taken.get(wanted) ?? 0) + 1;
    this.#taken.set(wanted, times);
    return times === 1 ? wanted : `${wanted}~${times}`;
  }

  /** Records that the definition is shown in the element with this id. */
  place(definition: NamedShape, id: string): void {
    this.#ids.set(definition, id);
  }

  /**
   * Whether a definition can be shown inline: it is used only once, and has not been placed yet.
   */
  canStandInline(definition: NamedShape): boolean {
    return this.#uses.get(definition) === 1 && !this.#ids.has(definition);
  }

  idOf(definition: NamedShape): string {
    if (!this.#ids.has(definition)) {
      this.place(definition, this.newId(definition.name));
      this.linked.add(definition);
    }
    return this.#ids.get(definition) as string;
  }
}
