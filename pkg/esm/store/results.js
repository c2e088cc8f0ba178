// What a handler or a step returned, as a store keeps it.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/contract/built-in.js';
import { tagOf } from '../boundary/plain-data.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
const TAGGED = 0x0a;
/**
 * Throws if nothing of the value can be recorded, or it is too large or too deep. With `isExact`, it
 * also throws where it would leave a member out.
 */
export function toStored(value, { isExact = false } = {}) {
    if (value === undefined)
        return null;
    try {
        return encodeForPublish(value, anyJson);
    }
    catch (error) {
        const json = new Tagger(isExact ? error : undefined).tag(value);
        if (json === LEFT_OUT)
            throw error;
        return Buffer.concat([Buffer.of(TAGGED), encodeForPublish(json, anyJson)]);
    }
}
export function fromStored(stored) {
    if (stored === null)
        return undefined;
    const json = decodeForConsume(stored, anyJson);
    return stored[0] === TAGGED ? untag(json) : json;
}
const tagged = (type, value) => ({ $: type, value });
const LEFT_OUT = Symbol('left out');
class Tagger {
    #ancestors = new Set();
    #refusal;
    constructor(refusal) {
        this.#refusal = refusal;
    }
    tag(value) {
        if (value === undefined)
            return tagged('undefined');
        if (typeof value === 'bigint')
            return tagged('BigInt', String(value));
        if (typeof value === 'number') {
            return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
        }
        if (typeof value === 'string')
            return /\p{Cs}/u.test(value) ? tagged('String', JSON.stringify(value)) : value;
        if (typeof value === 'boolean' || value === null)
            return value;
        if (typeof value !== 'object' || this.#ancestors.has(value))
            return this.#leaveOut();
        this.#ancestors.add(value);
        const json = this.#tagObject(value);
        this.#ancestors.delete(value);
        return json;
    }
    #tagObject(value) {
        if (Array.isArray(value)) {
            return Array.from(value, (item) => this.tag(item)).map((item) => item === LEFT_OUT ? tagged('undefined') : item);
        }
        if (isDate(value))
            return tagged('Date', this.tag(value.getTime()));
        if (isMap(value))
            return tagged('Map', this.tag([...value]));
        if (isSet(value))
            return tagged('Set', this.tag([...value]));
        if (Buffer.isBuffer(value))
            return tagged('Buffer', value.toString('base64'));
        if (isUint8Array(value))
            return tagged('Uint8Array', Buffer.from(value).toString('base64'));
        if ('toJSON' in value && typeof value.toJSON === 'function')
            return this.tag(value.toJSON());
        // As the encoder does, take a class instance for its own fields.
        if (tagOf(value) !== 'Object')
            return this.#leaveOut();
        const members = Object.entries(value).map(([name, member]) => [name, this.tag(member)]);
        const kept = members.filter(([, member]) => member !== LEFT_OUT);
        return '$' in value ? tagged('Object', kept) : Object.fromEntries(kept);
    }
    #leaveOut() {
        if (this.#refusal)
            throw this.#refusal;
        return LEFT_OUT;
    }
}
const FROM_CONTENT = {
    undefined: () => undefined,
    BigInt,
    Number,
    String: (json) => JSON.parse(json),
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
