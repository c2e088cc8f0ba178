"use strict";
// Which job a message is, and whose. All of it is read from the wire, never from what parse or an
// upgrade made of it, so a change to those leaves every stored hash as it is.
Object.defineProperty(exports, "__esModule", { value: true });
exports.decodeJob = decodeJob;
exports.identifyRefused = identifyRefused;
exports.identify = identify;
exports.subjectOf = subjectOf;
const body_js_1 = require("./body.js");
const calls_js_1 = require("./codec/calls.js");
const built_in_js_1 = require("./contract/built-in.js");
const contract_js_1 = require("./contract/contract.js");
const fields_js_1 = require("./contract/fields.js");
const core_js_1 = require("./wasm/core.js");
const MAX_IDENTIFIER_LENGTH = 256;
function decodeJob(body, contract) {
    const binding = (0, contract_js_1.bindingOf)(contract);
    const { settings, conversion } = binding;
    const wire = (0, calls_js_1.consumeBody)(body, binding);
    if (!wire.ok)
        return wire;
    const decoded = conversion ? conversion.receive((0, calls_js_1.consumeBody)(body, binding)) : wire;
    if (!decoded.ok)
        return decoded;
    const { value: sent, version } = wire;
    const content = (0, calls_js_1.encodeForPublish)(sent, built_in_js_1.anyJson);
    const isImplied = version !== undefined && (0, fields_js_1.readField)(sent, contract.versionField) === undefined;
    const comparable = isImplied || settings.conflictIgnores
        ? (0, body_js_1.bytesOf)((0, core_js_1.coreFor)(binding).api.comparable(binding.slot, content))
        : content;
    const { key, subjects, identifiers } = read(sent, settings, version);
    const { value } = decoded;
    return { ok: true, value, sent, content, comparable, version, key, subjects, identifiers };
}
/**
 * Erasure and a job's history need to know whose a refused message is. This reading is lenient,
 * since a rounded number or a bad byte elsewhere does not change that. No handler sees it.
 */
function identifyRefused(body, contract) {
    const { settings } = (0, contract_js_1.bindingOf)(contract);
    const message = salvage(body);
    const version = message && (0, fields_js_1.statedVersion)(message, settings);
    // Its version may be the very thing that is wrong.
    const values = (0, fields_js_1.inEachVersion)(settings.subject).map((name) => (0, fields_js_1.readField)(message, name));
    const subjects = [...new Set(values)].filter(isSubject);
    return { ...read(message, settings, version), subjects };
}
/** For a command that is about to be encoded. One that will be refused may lack any of it. */
function identify(command, contract) {
    const { settings, conversion } = (0, contract_js_1.bindingOf)(contract);
    const message = conversion ? conversion.toWire(command) : command;
    return read(message, settings, (0, fields_js_1.statedVersion)(message, settings));
}
/** The value of a command's subject field, whatever its type. */
function subjectOf(command, contract) {
    const { settings, conversion } = (0, contract_js_1.bindingOf)(contract);
    const field = (0, fields_js_1.subjectField)(settings, (0, fields_js_1.statedVersion)(command, settings));
    return field && (0, fields_js_1.readField)(conversion ? conversion.toWire(command) : command, field);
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
    const fields = (0, fields_js_1.keyFields)(settings, version);
    const key = fields?.map((name) => (0, fields_js_1.readField)(message, name));
    const subjectName = (0, fields_js_1.subjectField)(settings, version);
    const subject = subjectName === undefined ? undefined : (0, fields_js_1.readField)(message, subjectName);
    const identifiers = [];
    for (const name of [...(fields ?? []), ...(settings.auditFields ?? [])]) {
        const value = (0, fields_js_1.readField)(message, name);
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
