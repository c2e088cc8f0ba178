"use strict";
// Which job a message is, and whose, as src/contract/identity.rs has read it from the wire.
Object.defineProperty(exports, "__esModule", { value: true });
exports.NO_IDENTITY = void 0;
exports.decodeJob = decodeJob;
exports.identifyUnchecked = identifyUnchecked;
exports.encodeJob = encodeJob;
exports.hasWholeKey = hasWholeKey;
const body_js_1 = require("./body.js");
const checks_js_1 = require("./codec/checks.js");
const contract_js_1 = require("./contract/contract.js");
const conversion_js_1 = require("./contract/conversion.js");
const fields_js_1 = require("./contract/fields.js");
const core_js_1 = require("./wasm/core.js");
exports.NO_IDENTITY = { key: [], missing: [], subjects: [], identifiers: {} };
/** The highest `maxBytes`. A larger body is not searched for whose it is. */
const MAX_IDENTIFIED_BYTES = 16 * 1024 * 1024;
function decodeJob(body, contract) {
    const binding = (0, contract_js_1.bindingOf)(contract);
    const wire = (0, checks_js_1.consumeBody)(body, binding, true, true);
    // A body that is too large is not copied in, and so leaves the last message's texts.
    const isAtHand = body.length <= contract.maxBytes;
    const { memory } = (0, core_js_1.coreFor)(binding);
    const identity = (isAtHand && readIdentity(memory)) || identifyUnchecked(body, contract);
    if (!wire.ok)
        return { ...wire, identity };
    const texts = copyTexts(memory);
    const decoded = binding.conversion?.afterDecode(wire) ?? wire;
    if (!decoded.ok)
        return { ...decoded, identity };
    const { value } = decoded;
    return { ok: true, value, identity: withSubjectSeen(identity, value, binding), ...texts };
}
/** Erasure and a job's history must know whose a body is, whatever is wrong with it. */
function identifyUnchecked(body, contract) {
    if (body.length > MAX_IDENTIFIED_BYTES)
        return exports.NO_IDENTITY;
    const binding = (0, contract_js_1.bindingOf)(contract);
    return (0, core_js_1.withCore)(binding, ({ api, memory }) => {
        api.identify_unscanned(binding.slot, body);
        return readIdentity(memory) ?? exports.NO_IDENTITY;
    });
}
/** As `tryEncodeForPublish`. A command that is refused may lack any part of its identity. */
function encodeJob(command, contract) {
    const binding = (0, contract_js_1.bindingOf)(contract);
    let identity = exports.NO_IDENTITY;
    const wire = (0, checks_js_1.publishValue)(command, binding, ({ api, memory }, isAccepted) => {
        api.identify_value(binding.slot, isAccepted);
        identity = readIdentity(memory) ?? exports.NO_IDENTITY;
    });
    return { encoded: binding.conversion?.afterEncode(wire) ?? wire, identity };
}
/** Whether the contract has an idempotency key, and the message all of its fields. */
function hasWholeKey({ key, missing, version }, contract) {
    if (missing.length === 0)
        return key.length > 0;
    const fields = (0, fields_js_1.keyFields)((0, contract_js_1.bindingOf)(contract).settings, version);
    return fields?.every((field) => !missing.includes(field)) ?? false;
}
function readIdentity(memory) {
    const [start, end] = memory.jobText('identity');
    return start === end ? undefined : JSON.parse(memory.text.utf8Slice(start, end));
}
function copyTexts(memory) {
    const copies = new Map();
    function copy(name) {
        const [start, end] = memory.jobText(name);
        if (!copies.has(start))
            copies.set(start, (0, body_js_1.bytesOf)(memory.bytes.subarray(start, end)));
        return copies.get(start);
    }
    return {
        content: copy('content'),
        comparable: copy('comparable'),
        spelledComparable: copy('spelledComparable'),
    };
}
/** An operator knows a subject as the handler saw it, such as an address in lower case. */
function withSubjectSeen(identity, value, binding) {
    const { conversion, settings } = binding;
    const field = conversion && (0, fields_js_1.subjectField)(settings, conversion.versionReached(identity.version));
    const found = field === undefined ? undefined : (0, fields_js_1.readField)(value, field);
    const seen = typeof found === 'string' || typeof found === 'number' ? found : (0, conversion_js_1.textOfNative)(found);
    const isKnown = seen === undefined || String(seen) === String(identity.subjects[0]);
    return isKnown ? identity : { ...identity, subjects: [...identity.subjects, seen] };
}
