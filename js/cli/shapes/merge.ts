import { cached } from '../../files/repository.js';
import { type Definition, reachableFrom, referencesIn } from './shape.js';

/**
 * Each contract and version has its own copy of what they share. This points every reference at the
 * first of the definitions that have equal names and shapes, and that refer to equal ones.
 */
export function mergeEqualDefinitions(roots: Definition[]): void {
  const all = reachableFrom(roots);
  const references = new Map(all.map((one) => [one, referencesIn(one.shape)]));
  let firstEqual = groupBy(all, (one) =>
    JSON.stringify(one, (key, value) => (key === 'target' && references.has(value) ? 0 : value)),
  );
  // References may form cycles, so groups are split by where they lead until none splits further.
  for (let groups = 0; groups < new Set(firstEqual.values()).size; ) {
    const before = firstEqual;
    groups = new Set(before.values()).size;
    firstEqual = groupBy(all, (one) => {
      const targets = (references.get(one) ?? []).map(({ target }) => target);
      return [one, ...targets].map((definition) => before.get(definition)).join();
    });
  }
  for (const reference of [...references.values()].flat()) {
    reference.target = all[firstEqual.get(reference.target) as number];
  }
}

/** For each definition, the index of the first with the same key. */
function groupBy(all: Definition[], keyOf: (one: Definition) => string): Map<Definition, number> {
  const firsts = new Map<string, number>();
  return new Map(all.map((one, index) => [one, cached(firsts, keyOf(one), () => index)]));
}
