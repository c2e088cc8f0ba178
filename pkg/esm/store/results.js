// What a handler or a step returned, as a store keeps it.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/contract/built-in.js';
import { tagOf } from '../boundary/plain-data.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
const TAGGED = 0x0a;
/** Throws for a value that could not be given back equal, such as a function or a cycle. */
export function toStored(value) {
    if (value === undefined)
        return null;
    try {
        return encodeForPublish(value, anyJson);
    }
    catch {
        return Buffer.concat([Buffer.of(TAGGED), encodeForPublish(tag(value), anyJson)]);
    }
}
export function fromStored(stored) {
    if (stored === null)
        return undefined;
    const json = decodeForConsume(stored, anyJson);
    return stored[0] === TAGGED ? untag(json) : json;
}
const tagged = (type, value) => ({ $: type, value });
function tag(value) {
    if (value === undefined)
        return tagged('undefined');
    if (typeof value === 'bigint')
        return tagged('BigInt', String(value));
    if (typeof value === 'number') {
        return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
    }
    if (typeof value !== 'object' || value === null)
        return value;
    if (Array.isArray(value))
        return Array.from(value, tag);
    if (isDate(value))
        return tagged('Date', tag(value.getTime()));
    if (isMap(value))
        return tagged('Map', tag([...value]));
    if (isSet(value))
        return tagged('Set', tag([...value]));
    if (Buffer.isBuffer(value))
        return tagged('Buffer', value.toString('base64'));
    if (isUint8Array(value))
        return tagged('Uint8Array', Buffer.from(value).toString('base64'));
    // As the encoder does, take a class instance for its own fields, and leave it the rest to refuse.
    if (tagOf(value) !== 'Object' || 'toJSON' in value || Object.keys(value).length === 0)
        return value;
    return '$' in value ? tagged('Object', tag(Object.entries(value))) : mapValues(value, tag);
}
const FROM_CONTENT = {
    undefined: () => undefined,
    BigInt,
    Number,
    Object: Object.fromEntries,
    Date: (time) => new Date(time),
    Map: (entries) => new Map(entries),
    Set: (items) => new Set(items),
    Buffer: (base64) => Buffer.from(base64, 'base64'),
    Uint8Array: (base64) => new Uint8Array(Buffer.from(base64, 'base64')),
};
function untag(json) {
    if (typeof json !== 'object' || json === null)
        return json;
    if (Array.isArray(json))
        return json.map(untag);
    if (!('$' in json))
        return mapValues(json, untag);
    const { $: type, value } = json;
    return FROM_CONTENT[type](untag(value));
}
function mapValues(object, change) {
    return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
