// Decides where on the page each definition stands. Each stands once, and every other use is a
// link, so the page grows with the schemas and not with the ways through them.
import { type NamedShape, reachableFrom, referencesIn } from '../shapes/shape.js';

export class Anchors {
  /** The definitions that need a section of their own. It grows as links to them are written. */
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

  /** Says that the definition is shown in the element with this id. */
  place(definition: NamedShape, id: string): void {
    this.#ids.set(definition, id);
  }

  /** Whether it has no place yet, and no other use that would need one. */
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
