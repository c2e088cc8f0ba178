import { cached } from '../../files/repository.js';
import { type NamedShape, reachableFrom, referencesIn } from './shape.js';

interface GraphNode {
  definition: NamedShape;
  targets: GraphNode[];
  users: GraphNode[];
  /** The group of definitions that have not yet been found to differ from this one. */
  group: { id: number; size: number };
}

/**
 * Each contract and version has its own copy of the definitions that they share. This function
 * points all references to equal definitions at the first copy. Definitions are equal if their
 * names and shapes are equal, and their references lead to equal definitions.
 */
export function mergeEqualDefinitions(roots: NamedShape[]): void {
  const all = reachableFrom(roots);
  const group = { id: 0, size: all.length };
  const nodes = new Map<unknown, GraphNode>(
    all.map((definition) => [definition, { definition, targets: [], users: [], group }]),
  );
  const nodeOf = (definition: NamedShape) => nodes.get(definition) as GraphNode;
  for (const node of nodes.values()) {
    node.targets = referencesIn(node.definition.shape).map(({ target }) => nodeOf(target));
    for (const target of node.targets) target.users.push(node);
  }

  let groups = 1;
  /** Splits groups by a key, and returns the nodes that got a new group. */
  function split(members: Iterable<GraphNode>, keyOf: (node: GraphNode) => string): GraphNode[] {
    const parts = new Map<string, GraphNode[]>();
    for (const node of members)
      cached(parts, `${node.group.id} ${keyOf(node)}`, () => []).push(node);
    return [...parts.values()].flatMap((part) => {
      const old = part[0].group;
      if (part.length === old.size) return [];
      old.size -= part.length;
      const fresh = { id: groups++, size: part.length };
      return part.map((node) => Object.assign(node, { group: fresh }));
    });
  }

  const withoutTargets = (key: string, value: unknown) =>
    key === 'target' && nodes.has(value) ? 0 : value;
  split(nodes.values(), ({ definition: { name, shape } }) =>
    JSON.stringify([name, shape], withoutTargets),
  );
  // References may form cycles, so split the groups by their targets until no group splits further.
  for (let suspects = new Set(nodes.values()); suspects.size > 0; ) {
    const moved = split(suspects, ({ targets }) => targets.map((target) => target.group.id).join());
    suspects = new Set(moved.flatMap(({ users }) => users));
  }

  const firsts = new Map<GraphNode['group'], NamedShape>();
  for (const node of nodes.values()) cached(firsts, node.group, () => node.definition);
  for (const reference of all.flatMap(({ shape }) => referencesIn(shape))) {
    reference.target = firsts.get(nodeOf(reference.target).group) as NamedShape;
  }
}
