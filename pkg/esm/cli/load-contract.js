// What CONTRACT names: a built-in contract, a module's export, or whatever js/files reads.
import { access } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { userReminder, weeklyDigest } from '../boundary/contract/built-in.js';
import { defineContract } from '../boundary/contract/contract.js';
import { DRAFT_NAMES, isDraft } from '../files/drafts.js';
import { fileError } from '../files/file-errors.js';
import { loadContract as loadFile, parseLocation } from '../files/load-contract.js';
import { UsageError } from './command.js';
export const CONTRACT_HELP = [
    'A contract is a built-in name (weeklyDigest, userReminder), a contract file or a JSON Schema',
    '(invoice.json, invoice.yaml, all.json#/$defs/Invoice), an AsyncAPI message (asyncapi.yaml#Paid),',
    "or a JavaScript module's export (contracts.js, contracts.js#invoice).",
];
/** For every subcommand that takes a contract. */
export const CONTRACT_OPTIONS = {
    refs: {
        type: 'string',
        multiple: true,
        placeholder: 'DIR',
        help: 'Also look in this folder for what a $ref names, by $id or by path',
    },
    draft: {
        type: 'string',
        placeholder: 'N',
        help: `The draft of a schema that names none: ${DRAFT_NAMES}`,
    },
    'no-strict': {
        type: 'boolean',
        help: 'Only warn of a misspelled keyword, such as "requierd"',
    },
};
export function loadOptions(options) {
    const { refs, draft, 'no-strict': isLenient } = options;
    if (draft !== undefined && !isDraft(draft))
        throw new UsageError(`--draft takes ${DRAFT_NAMES}`);
    return { refs, draft, strict: isLenient ? false : undefined };
}
/** For every subcommand that takes a folder of contracts. */
export const FOLDER_OPTIONS = {
    ...CONTRACT_OPTIONS,
    exclude: {
        type: 'string',
        multiple: true,
        placeholder: 'PATH',
        help: 'Leave out this folder, file or FILE#Message',
    },
};
/** An excluded path may be given from one of `folders`, or from the working directory. */
export function findOptions(options, folders = []) {
    const excluded = (options.exclude ?? [])
        .flatMap((path) => [relative('.', path), ...folders.map((folder) => relative(folder, path))])
        .map((path) => path.replaceAll(sep, '/'));
    return { ...loadOptions(options), isExcluded: (location) => excluded.includes(location) };
}
const BUILT_IN = new Map(Object.entries({ weeklyDigest, userReminder }).flatMap(([name, contract]) => [
    [name, contract],
    [contract.name, contract],
]));
export function contractSource(operand) {
    const contract = BUILT_IN.get(operand);
    if (contract)
        return { kind: 'built-in', contract };
    const [, path, exportName] = /^(.+\.[cm]?[jt]s)(?:#([\w$]+))?$/.exec(operand) ?? [];
    return path ? { kind: 'module', path, exportName } : { kind: 'file', ...parseLocation(operand) };
}
export async function loadContract(operand, options = {}) {
    const forFiles = loadOptions(options);
    const source = await existingSource(operand);
    if (source.kind === 'built-in')
        return source.contract;
    if (source.kind === 'module')
        return fromModule(source.path, source.exportName, operand);
    return loadFile(operand, forFiles);
}
export async function existingSource(operand) {
    const source = contractSource(operand);
    if (source.kind === 'built-in')
        return source;
    await access(source.path).catch((error) => {
        const help = /[./\\]/.test(operand) ? [] : CONTRACT_HELP;
        throw new Error([fileError(source.path, error).message, ...help].join('\n'));
    });
    return source;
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
