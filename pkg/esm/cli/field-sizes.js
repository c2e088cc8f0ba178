import { anyJson } from '../boundary/built-in.js';
import { child } from '../boundary/plain-schema.js';
import { encodeForPublish } from '../index.js';
const LONGEST_NAME = 64;
/** Adds up a field over an array's items: what one can shrink is the field, seldom one item. */
export function fieldSizes(message, depth) {
    return within([message], '', depth);
}
function within(values, path, depth) {
    if (depth === 0)
        return [];
    const byName = new Map();
    for (const value of values) {
        if (typeof value !== 'object' || value === null || Array.isArray(value))
            continue;
        for (const [name, member] of Object.entries(value)) {
            const members = byName.get(name) ?? [];
            byName.set(name, members);
            members.push(member);
        }
    }
    const fields = [...byName].map(([name, members]) => {
        const fieldPath = child(path, name.slice(0, LONGEST_NAME));
        const bytes = members.reduce((sum, member) => sum + sizeOf(member), 0);
        return {
            path: fieldPath,
            bytes: bytes + members.length * (sizeOf(name) + ':'.length),
            fields: within(members, fieldPath, depth - 1),
        };
    });
    const items = values.filter(Array.isArray).flat();
    const itemFields = items.length > 0 ? within(items, `${path}/*`, depth) : [];
    return [...fields, ...itemFields].sort((a, b) => b.bytes - a.bytes);
}
function sizeOf(value) {
    return encodeForPublish(value, anyJson).length;
}
