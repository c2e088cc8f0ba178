import { isMap, isSet } from 'node:util/types';
/**
 * A result as BullMQ can store it, which is by `JSON.stringify`. That throws for a big integer or a
 * cycle, and the job would fail. A big integer becomes its digits, a map an object and a set an array.
 */
export function returnValueOf(value, ancestors = []) {
    if (typeof value === 'bigint')
        return String(value);
    if (typeof value !== 'object' || value === null || 'toJSON' in value)
        return value;
    if (ancestors.includes(value))
        return undefined;
    const inner = [...ancestors, value];
    if (Array.isArray(value) || isSet(value))
        return [...value].map((item) => returnValueOf(item, inner));
    const members = isMap(value) ? [...value] : Object.entries(value);
    return Object.fromEntries(members.map(([name, member]) => [String(name), returnValueOf(member, inner)]));
}
