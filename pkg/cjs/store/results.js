"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.toStored = toStored;
exports.fromStored = fromStored;
// What a handler or a step returned, as a store keeps it.
const types_1 = require("node:util/types");
const built_in_js_1 = require("../boundary/contract/built-in.js");
const plain_data_js_1 = require("../boundary/plain-data.js");
const index_js_1 = require("../index.js");
const TAGGED = 0x0a;
/** Throws for a value that could not be given back equal, such as a function or a cycle. */
function toStored(value) {
    if (value === undefined)
        return null;
    try {
        return (0, index_js_1.encodeForPublish)(value, built_in_js_1.anyJson);
    }
    catch {
        return Buffer.concat([Buffer.of(TAGGED), (0, index_js_1.encodeForPublish)(tag(value), built_in_js_1.anyJson)]);
    }
}
function fromStored(stored) {
    if (stored === null)
        return undefined;
    const json = (0, index_js_1.decodeForConsume)(stored, built_in_js_1.anyJson);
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
    if ((0, types_1.isDate)(value))
        return tagged('Date', tag(value.getTime()));
    if ((0, types_1.isMap)(value))
        return tagged('Map', tag([...value]));
    if ((0, types_1.isSet)(value))
        return tagged('Set', tag([...value]));
    if (Buffer.isBuffer(value))
        return tagged('Buffer', value.toString('base64'));
    if ((0, types_1.isUint8Array)(value))
        return tagged('Uint8Array', Buffer.from(value).toString('base64'));
    // As the encoder does, take a class instance for its own fields, and leave it the rest to refuse.
    if ((0, plain_data_js_1.tagOf)(value) !== 'Object' || 'toJSON' in value || Object.keys(value).length === 0)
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
