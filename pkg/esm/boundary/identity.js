// Which job a message is, and whose. All of it is read from the wire, never from what parse or an
// upgrade made of it, so a change to those leaves every stored hash as it is.
import { bytesOf } from './body.js';
import { consumeBody, encodeForPublish } from './codec/calls.js';
import { anyJson } from './contract/built-in.js';
import { bindingOf } from './contract/contract.js';
import { inEachVersion, keyFields, readField, statedVersion, subjectField, } from './contract/fields.js';
import { coreFor } from './wasm/core.js';
const MAX_IDENTIFIER_LENGTH = 256;
export function decodeJob(body, contract) {
    const binding = bindingOf(contract);
    const { settings, conversion } = binding;
    const wire = consumeBody(body, binding);
    if (!wire.ok)
        return wire;
    const decoded = conversion ? conversion.receive(consumeBody(body, binding)) : wire;
    if (!decoded.ok)
        return decoded;
    const { value: sent, version } = wire;
    const content = encodeForPublish(sent, anyJson);
    const isImplied = version !== undefined && readField(sent, contract.versionField) === undefined;
    const comparable = isImplied || settings.conflictIgnores
        ? bytesOf(coreFor(binding).api.comparable(binding.slot, content))
        : content;
    const { key, subjects, identifiers } = read(sent, settings, version);
    const { value } = decoded;
    return { ok: true, value, sent, content, comparable, version, key, subjects, identifiers };
}
/**
 * Erasure and a job's history need to know whose a refused message is. This reading is lenient,
 * since a rounded number or a bad byte elsewhere does not change that. No handler sees it.
 */
export function identifyRefused(body, contract) {
    const { settings } = bindingOf(contract);
    const message = salvage(body);
    const version = message && statedVersion(message, settings);
    // Its version may be the very thing that is wrong.
    const values = inEachVersion(settings.subject).map((name) => readField(message, name));
    const subjects = [...new Set(values)].filter(isSubject);
    return { ...read(message, settings, version), subjects };
}
/** For a command that is about to be encoded. One that will be refused may lack any of it. */
export function identify(command, contract) {
    const { settings, conversion } = bindingOf(contract);
    const message = conversion ? conversion.toWire(command) : command;
    return read(message, settings, statedVersion(message, settings));
}
/** The value of a command's subject field, whatever its type. */
export function subjectOf(command, contract) {
    const { settings, conversion } = bindingOf(contract);
    const field = subjectField(settings, statedVersion(command, settings));
    return field && readField(conversion ? conversion.toWire(command) : command, field);
}
function salvage(body) {
    try {
        const value = JSON.parse(new TextDecoder().decode(body));
        return typeof value === 'object' && value !== null ? value : undefined;
    }
    catch {
        return undefined;
    }
}
function read(message, settings, version) {
    const fields = keyFields(settings, version);
    const key = fields?.map((name) => readField(message, name));
    const subjectName = subjectField(settings, version);
    const subject = subjectName === undefined ? undefined : readField(message, subjectName);
    const identifiers = [];
    for (const name of [...(fields ?? []), ...(settings.auditFields ?? [])]) {
        const value = readField(message, name);
        if (typeof value === 'string')
            identifiers.push([name, value.slice(0, MAX_IDENTIFIER_LENGTH)]);
        if (typeof value === 'number' || typeof value === 'boolean')
            identifiers.push([name, value]);
    }
    return {
        version,
        key: key?.includes(undefined) ? undefined : key,
        subjects: isSubject(subject) ? [subject] : [],
        identifiers: Object.fromEntries(identifiers),
    };
}
function isSubject(value) {
    return typeof value === 'string' || typeof value === 'number';
}
