import { access, readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson, userReminder, weeklyDigest } from '../boundary/contract/built-in.js';
import { defineContract } from '../boundary/contract/contract.js';
import { describeFailure } from './failure.js';
import { fileError, refuseOtherEncodings } from './file-errors.js';
export const CONTRACT_HELP = [
    'A contract is a built-in name (weeklyDigest, userReminder), a contract file (invoice.json),',
    "or a JavaScript module's export (contracts.js, contracts.js#invoice).",
];
const BUILT_IN = new Map(Object.entries({ weeklyDigest, userReminder }).flatMap(([name, contract]) => [
    [name, contract],
    [contract.name, contract],
]));
export function contractSource(operand) {
    const contract = BUILT_IN.get(operand);
    if (contract)
        return { kind: 'built-in', contract };
    const [, path, exportName] = /^(.+\.[cm]?[jt]s)(?:#([\w$]+))?$/.exec(operand) ?? [];
    return path ? { kind: 'module', path, exportName } : { kind: 'file', path: operand };
}
export async function loadContract(operand) {
    const source = contractSource(operand);
    if (source.kind === 'built-in')
        return source.contract;
    await access(source.path).catch((error) => {
        const help = /[./\\]/.test(operand) ? [] : CONTRACT_HELP;
        throw new Error([fileError(source.path, error).message, ...help].join('\n'));
    });
    if (source.kind === 'module')
        return fromModule(source.path, source.exportName, operand);
    const bytes = await readFile(source.path).catch((error) => {
        throw fileError(source.path, error);
    });
    return fromContractFile(bytes, operand);
}
export function fromContractFile(bytes, label) {
    refuseOtherEncodings(bytes, label);
    const parsed = tryDecodeForConsume(bytes, anyJson);
    // A schema may hold what a message may not, such as the bounds of a 64-bit integer.
    if (!parsed.ok && !['UNSAFE_NUMBER', 'TOO_DEEP'].includes(parsed.error.code)) {
        const { lines } = describeFailure({ file: label, line: 1, body: bytes }, parsed.error);
        throw new Error(['the contract file is not JSON', ...lines].join('\n'));
    }
    const definition = JSON.parse(new TextDecoder().decode(bytes));
    if (!isDefinition(definition)) {
        const shape = '{ "name": "...", "versions": { "1": <JSON Schema> } }';
        throw new Error(`${label} is not a contract file, which has the form ${shape}`);
    }
    return define(definition, label);
}
export async function fromModule(path, exportName, label) {
    const namespace = await import(pathToFileURL(path).href).catch((cause) => {
        const isTypeScript = cause?.code === 'ERR_UNKNOWN_FILE_EXTENSION';
        const cure = isTypeScript ? '\nThis Node.js cannot load TypeScript: name the built file.' : '';
        throw new Error(`${label} could not be loaded: ${cause?.message ?? cause}${cure}`, { cause });
    });
    // Node finds only some of a CommonJS module's exports by name; all are on its default export.
    const { 'module.exports': _, ...exported } = {
        ...(isDefinition(namespace.default) ? {} : namespace.default),
        ...namespace,
        ...(isDefinition(namespace.default?.default) && { default: namespace.default.default }),
    };
    const names = Object.keys(exported).filter((name) => isDefinition(exported[name]));
    const chosen = exportName ?? (names.length === 1 ? names[0] : 'default');
    if (names.includes(chosen))
        return define(exported[chosen], label);
    if (names.length === 0)
        throw new Error(`${label} exports no contract`);
    throw new Error(`${label}: choose a contract with ${names.map((n) => `#${n}`).join(' or ')}`);
}
function isDefinition(value) {
    return typeof value === 'object' && value !== null && ('versions' in value || 'schema' in value);
}
function define(definition, label) {
    try {
        // A contract may come from another copy of this package, so it is defined afresh.
        return defineContract('toJSON' in definition ? definition.toJSON() : definition);
    }
    catch (cause) {
        throw new Error(`${label}: ${cause.message}`, { cause });
    }
}
