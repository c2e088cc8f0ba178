// Which job a message is, and whose, as src/contract/identity.rs has read it from the wire.
import { bytesOf } from './body.js';
import { consumeBody, publishValue } from './codec/checks.js';
import { bindingOf } from './contract/contract.js';
import { textOfNative } from './contract/conversion.js';
import { keyFields, readField, subjectField } from './contract/fields.js';
import { coreFor, withCore } from './wasm/core.js';
export const NO_IDENTITY = { key: [], missing: [], subjects: [], identifiers: {} };
/** The highest `maxBytes`. A larger body is not searched for whose it is. */
const MAX_IDENTIFIED_BYTES = 16 * 1024 * 1024;
export function decodeJob(body, contract) {
    const binding = bindingOf(contract);
    const wire = consumeBody(body, binding, true, true);
    // A body that is too large is not copied in, and so leaves the last message's texts.
    const isAtHand = body.length <= contract.maxBytes;
    const { memory } = coreFor(binding);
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
export function identifyUnchecked(body, contract) {
    if (body.length > MAX_IDENTIFIED_BYTES)
        return NO_IDENTITY;
    const binding = bindingOf(contract);
    return withCore(binding, ({ api, memory }) => {
        api.identify_unscanned(binding.slot, body);
        return readIdentity(memory) ?? NO_IDENTITY;
    });
}
/** As `tryEncodeForPublish`. A command that is refused may lack any part of its identity. */
export function encodeJob(command, contract) {
    const binding = bindingOf(contract);
    let identity = NO_IDENTITY;
    const wire = publishValue(command, binding, ({ api, memory }, isAccepted) => {
        api.identify_value(binding.slot, isAccepted);
        identity = readIdentity(memory) ?? NO_IDENTITY;
    });
    return { encoded: binding.conversion?.afterEncode(wire) ?? wire, identity };
}
/** Whether the contract has an idempotency key, and the message all of its fields. */
export function hasWholeKey({ key, missing, version }, contract) {
    if (missing.length === 0)
        return key.length > 0;
    const fields = keyFields(bindingOf(contract).settings, version);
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
            copies.set(start, bytesOf(memory.bytes.subarray(start, end)));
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
    const field = conversion && subjectField(settings, conversion.versionReached(identity.version));
    const found = field === undefined ? undefined : readField(value, field);
    const seen = typeof found === 'string' || typeof found === 'number' ? found : textOfNative(found);
    const isKnown = seen === undefined || String(seen) === String(identity.subjects[0]);
    return isKnown ? identity : { ...identity, subjects: [...identity.subjects, seen] };
}
