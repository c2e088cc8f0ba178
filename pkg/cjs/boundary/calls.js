"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.encodeForPublish = encodeForPublish;
exports.decodeForConsume = decodeForConsume;
exports.checkValue = checkValue;
exports.tryEncodeForPublish = tryEncodeForPublish;
exports.tryDecodeForConsume = tryDecodeForConsume;
// The two calls and their variants: JavaScript values in and out, around one call into Rust.
const build_value_js_1 = require("./build-value.js");
const built_in_js_1 = require("./built-in.js");
const contract_js_1 = require("./contract.js");
const core_js_1 = require("./core.js");
const errors_js_1 = require("./errors.js");
const plain_data_js_1 = require("./plain-data.js");
const views_js_1 = require("./views.js");
const write_json_js_1 = require("./write-json.js");
const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body costs less than asking whether to. */
const ALWAYS_COPIED = 1024;
const NO_BYTES = new Uint8Array(0);
const LONE_SURROGATE = /\p{Surrogate}/u;
function encodeForPublish(value, contract = built_in_js_1.weeklyDigest) {
    return unwrap(tryEncodeForPublish(value, contract));
}
function decodeForConsume(body, contract = built_in_js_1.weeklyDigest) {
    return unwrap(tryDecodeForConsume(body, contract));
}
function checkValue(value, contract = built_in_js_1.weeklyDigest) {
    if (value === undefined)
        return decodeForConsume(value, contract);
    return unwrap(throughText(value, (0, contract_js_1.bindingOf)(contract), consume));
}
function tryEncodeForPublish(value, contract = built_in_js_1.weeklyDigest) {
    return throughText(value, (0, contract_js_1.bindingOf)(contract), publish);
}
function tryDecodeForConsume(body, contract = built_in_js_1.weeklyDigest) {
    const binding = (0, contract_js_1.bindingOf)(contract);
    const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
    const length = typeof source === 'string' ? Buffer.byteLength(source) : source.length;
    const core = (0, core_js_1.coreFor)(binding);
    const { slot } = binding;
    try {
        const { memory } = core;
        // Rust checks the size in any case. Asking first keeps a huge body from being copied.
        if (length > ALWAYS_COPIED && core.raw.admit(slot, length) === REFUSED) {
            return refusal(core, 'body');
        }
        memory.makeRoom(length);
        if (typeof source === 'string')
            writeString(memory, source, length);
        else
            memory.bytes.set(source, memory.input);
        return consume(core, slot, length, 'body');
    }
    catch (error) {
        (0, core_js_1.discardCore)();
        throw error;
    }
}
function unwrap(result) {
    if (result.ok)
        return result.value;
    throw result.error;
}
/** Goes by the built-in tag, because under Jest or `vm` the classes are another realm's. */
function toBytes(body) {
    if (body === null || body === undefined)
        return NO_BYTES;
    const tag = (0, plain_data_js_1.tagOf)(body);
    if (tag === 'Uint8Array' && ArrayBuffer.isView(body))
        return body;
    if (tag.endsWith('ArrayBuffer'))
        return new Uint8Array(body);
    const cure = 'If the queue has parsed the JSON already, call checkValue.';
    throw new TypeError(`The body must be a Uint8Array, an ArrayBuffer or a string, not ${tag}. ${cure}`);
}
function writeString({ bytes, input }, body, length) {
    bytes.write(body, input, length);
    if (length === body.length || body.isWellFormed())
        return;
    // Node has written U+FFFD for the lone surrogate. These bytes are one, for Rust to refuse.
    const offset = Buffer.byteLength(body.slice(0, body.search(LONE_SURROGATE)));
    bytes.set([0xed, 0xa0, 0x80], input + offset);
}
/** Taken while in use, since a getter may itself call encode. */
let idleWriter;
const written = new views_js_1.Views();
/** Reads the whole value first, and only then enters the module. */
function throughText(value, binding, check) {
    const writer = idleWriter ?? new write_json_js_1.JsonWriter();
    idleWriter = undefined;
    const outcome = writer.write(value);
    if (writer.worthKeeping)
        idleWriter = writer;
    const length = typeof outcome === 'number' ? outcome : outcome.length;
    const core = (0, core_js_1.coreFor)(binding);
    try {
        core.memory.makeRoom(length);
        core.memory.bytes.set(written.of(writer.bytes, 0, length), core.memory.input);
        if (typeof outcome === 'number')
            return check(core, binding.slot, length, 'value');
        core.api.refuse_unfinished(binding.slot, length, outcome.unsupported, outcome.unwritten);
        const result = refusal(core, 'value');
        // WebAssembly memory never shrinks, and a runaway value has just made it large.
        if (!writer.worthKeeping)
            (0, core_js_1.discardCore)();
        return result;
    }
    catch (error) {
        (0, core_js_1.discardCore)();
        throw error;
    }
}
function publish(core, slot, length) {
    const version = core.raw.publish(slot, length);
    if (version === REFUSED)
        return refusal(core, 'value');
    const { memory } = core;
    memory.refresh();
    const size = memory.result(1);
    const value = Buffer.allocUnsafe(size);
    value.set(core.output.of(memory.bytes, memory.result(0), size));
    return accepted(value, version);
}
function consume(core, slot, length, source) {
    const version = core.raw.consume(slot, length);
    if (version === REFUSED)
        return refusal(core, source);
    core.memory.refresh();
    return accepted(new build_value_js_1.ValueBuilder(core.memory, core.constructors, length).read(), version);
}
function accepted(value, version) {
    return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}
function refusal(core, source) {
    return { ok: false, error: (0, errors_js_1.toError)(core.api.take_rejection(), source) };
}
