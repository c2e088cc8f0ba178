import { cached } from '../../files/repository.js';
import { reachableFrom, referencesIn } from './shape.js';
/**
 * Each contract and version has its own copy of what they share. This points every reference at the
 * first of the definitions that have equal names and shapes, and that refer to equal ones.
 */
export function mergeEqualDefinitions(roots) {
    const all = reachableFrom(roots);
    const group = { id: 0, size: all.length };
    const nodes = new Map(all.map((definition) => [definition, { definition, targets: [], users: [], group }]));
    const nodeOf = (definition) => nodes.get(definition);
    for (const node of nodes.values()) {
        node.targets = referencesIn(node.definition.shape).map(({ target }) => nodeOf(target));
        for (const target of node.targets)
            target.users.push(node);
    }
    let groups = 1;
    /** Splits groups by a key, and returns the nodes that got a new group. */
    function split(members, keyOf) {
        const parts = new Map();
        for (const node of members)
            cached(parts, `${node.group.id} ${keyOf(node)}`, () => []).push(node);
        return [...parts.values()].flatMap((part) => {
            const old = part[0].group;
            if (part.length === old.size)
                return [];
            old.size -= part.length;
            const fresh = { id: groups++, size: part.length };
            return part.map((node) => Object.assign(node, { group: fresh }));
        });
    }
    const withoutTargets = (key, value) => key === 'target' && nodes.has(value) ? 0 : value;
    split(nodes.values(), ({ definition: { name, shape } }) => JSON.stringify([name, shape], withoutTargets));
    // References may form cycles, so groups are split by where they lead until none splits further.
    for (let suspects = new Set(nodes.values()); suspects.size > 0;) {
        const moved = split(suspects, ({ targets }) => targets.map((target) => target.group.id).join());
        suspects = new Set(moved.flatMap(({ users }) => users));
    }
    const firsts = new Map();
    for (const node of nodes.values())
        cached(firsts, node.group, () => node.definition);
    for (const reference of all.flatMap(({ shape }) => referencesIn(shape))) {
        reference.target = firsts.get(nodeOf(reference.target).group);
    }
}
