// The two calls and their variants: JavaScript values in and out, around one call into Rust.
import { ValueBuilder } from './build-value.js';
import { weeklyDigest } from './built-in.js';
import { bindingOf } from './contract.js';
import { coreFor, discardCore } from './core.js';
import { toError } from './errors.js';
import { tagOf } from './plain-data.js';
import { Views } from './views.js';
import { JsonWriter } from './write-json.js';
const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body costs less than asking whether to. */
const ALWAYS_COPIED = 1024;
const NO_BYTES = new Uint8Array(0);
const LONE_SURROGATE = /\p{Surrogate}/u;
export function encodeForPublish(value, contract = weeklyDigest) {
    return unwrap(tryEncodeForPublish(value, contract));
}
export function decodeForConsume(body, contract = weeklyDigest) {
    return unwrap(tryDecodeForConsume(body, contract));
}
export function checkValue(value, contract = weeklyDigest) {
    if (value === undefined)
        return decodeForConsume(value, contract);
    return unwrap(throughText(value, bindingOf(contract), consume));
}
export function tryEncodeForPublish(value, contract = weeklyDigest) {
    return throughText(value, bindingOf(contract), publish);
}
export function tryDecodeForConsume(body, contract = weeklyDigest) {
    const binding = bindingOf(contract);
    const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
    const length = typeof source === 'string' ? Buffer.byteLength(source) : source.length;
    const core = coreFor(binding);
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
        discardCore();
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
    const tag = tagOf(body);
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
const written = new Views();
/** Reads the whole value first, and only then enters the module. */
function throughText(value, binding, check) {
    const writer = idleWriter ?? new JsonWriter();
    idleWriter = undefined;
    const outcome = writer.write(value);
    if (writer.worthKeeping)
        idleWriter = writer;
    const length = typeof outcome === 'number' ? outcome : outcome.length;
    const core = coreFor(binding);
    try {
        core.memory.makeRoom(length);
        core.memory.bytes.set(written.of(writer.bytes, 0, length), core.memory.input);
        if (typeof outcome === 'number')
            return check(core, binding.slot, length, 'value');
        core.api.refuse_unfinished(binding.slot, length, outcome.unsupported, outcome.unwritten);
        const result = refusal(core, 'value');
        // WebAssembly memory never shrinks, and a runaway value has just made it large.
        if (!writer.worthKeeping)
            discardCore();
        return result;
    }
    catch (error) {
        discardCore();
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
    return accepted(new ValueBuilder(core.memory, core.constructors, length).read(), version);
}
function accepted(value, version) {
    return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}
function refusal(core, source) {
    return { ok: false, error: toError(core.api.take_rejection(), source) };
}
