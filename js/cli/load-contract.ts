// Loads what a CONTRACT operand names: a built-in contract, a module's export, or a file.
import { access } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { userReminder, weeklyDigest } from '../boundary/contract/built-in.js';
import { isCatalog } from '../boundary/contract/catalog.js';
import type { Catalog } from '../boundary/contract/catalog-types.js';
import { defineContract, isContract } from '../boundary/contract/contract.js';
import type { Contract, ContractDefinition } from '../boundary/contract/contract-types.js';
import { catalogIn, documentOf } from '../files/catalog.js';
import type { Document } from '../files/document.js';
import { DRAFT_NAMES, isDraft } from '../files/drafts.js';
import { fileError } from '../files/file-errors.js';
import { contractsIn, type FindOptions } from '../files/find-contracts.js';
import {
  catalogDocumentAt,
  checkOptions,
  parseLocation,
  readSource,
} from '../files/load-contract.js';
import { type LoadOptions, Repository } from '../files/repository.js';
import { contractOf } from '../files/source.js';
import { UsageError, type Values } from './command.js';

export const CONTRACT_HELP = [
  'A contract is a built-in name (weeklyDigest, userReminder), a contract file or a JSON Schema',
  '(invoice.json, invoice.yaml, all.json#/$defs/Invoice), an AsyncAPI message (asyncapi.yaml#Paid),',
  "or a JavaScript module's export (contracts.js, contracts.js#invoice). One type of a catalog is",
  'media.json#thumbnail, or contracts.js#media/thumbnail.',
];

export const CATALOG_HELP = [
  ...CONTRACT_HELP,
  'It also takes a whole catalog, as a file or an export.',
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
} as const;

export function loadOptions(options: Values<typeof CONTRACT_OPTIONS>): LoadOptions {
  const { refs, draft, 'no-strict': isLenient } = options;
  if (draft !== undefined && !isDraft(draft)) throw new UsageError(`--draft takes ${DRAFT_NAMES}`);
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
} as const;

/** An excluded path may be relative to one of `folders`, or to the working directory. */
export function findOptions(
  options: Values<typeof FOLDER_OPTIONS>,
  folders: string[] = [],
): FindOptions {
  const excluded = (options.exclude ?? [])
    .flatMap((path) => [relative('.', path), ...folders.map((folder) => relative(folder, path))])
    .map((path) => path.replaceAll(sep, '/'));
  return { ...loadOptions(options), isExcluded: (location) => excluded.includes(location) };
}

const BUILT_IN = new Map<string, Contract>(
  Object.entries({ weeklyDigest, userReminder }).flatMap(([name, contract]) => [
    [name, contract],
    [contract.name, contract],
  ]),
);

export type ContractSource =
  | { kind: 'built-in'; contract: Contract }
  | { kind: 'file'; path: string; fragment: string }
  | { kind: 'module'; path: string; exportName: string | undefined };

export function contractSource(operand: string): ContractSource {
  const contract = BUILT_IN.get(operand);
  if (contract) return { kind: 'built-in', contract };
  const [, path, exportName] = /^(.+\.[cm]?[jt]s)(?:#([\w$]+(?:\/.+)?))?$/.exec(operand) ?? [];
  return path ? { kind: 'module', path, exportName } : { kind: 'file', ...parseLocation(operand) };
}

export async function loadContract(
  operand: string,
  options: Values<typeof CONTRACT_OPTIONS> = {},
): Promise<Contract> {
  return onlyContract(await loadContractOrCatalog(operand, options), operand);
}

/** Loads the contract or catalog with which `correct` and the console read a dead letter's body. */
export async function loadReader(operand: string, options: Values<typeof CONTRACT_OPTIONS>) {
  const loaded = await loadContractOrCatalog(operand, options);
  return isCatalog(loaded) ? { catalog: loaded } : { contract: loaded };
}

export function onlyContract(loaded: Contract | Catalog, operand: string): Contract {
  if (!isCatalog(loaded)) return loaded;
  const source = contractSource(operand);
  const before =
    source.kind === 'module' ? `${source.path}#${source.exportName ?? 'default'}/` : `${operand}#`;
  throw new Error(`${operand} is a catalog: choose a type, as in ${before}${loaded.types[0]}`);
}

export async function loadContractOrCatalog(
  operand: string,
  options: Values<typeof CONTRACT_OPTIONS> = {},
): Promise<Contract | Catalog> {
  const forFiles = loadOptions(options);
  const source = await existingSource(operand);
  if (source.kind === 'built-in') return source.contract;
  if (source.kind === 'module') return fromModule(source.path, source.exportName, operand);
  await checkOptions(forFiles);
  const repository = new Repository(forFiles);
  const catalog = await catalogDocumentAt(source, repository);
  if (catalog) return catalogIn(catalog, repository);
  return contractOf(await readSource(source, repository), source.path);
}

/**
 * Returns each job type's contract in the form that `findSources` gives, or undefined unless
 * `source` names a whole catalog.
 */
export async function findInCatalog(source: ContractSource, label: string, options: FindOptions) {
  if (source.kind === 'built-in') return undefined;
  const repository = new Repository(options, options.nameOf);
  let document: Document | undefined;
  if (source.kind === 'file') document = await catalogDocumentAt(source, repository);
  else {
    const loaded = await fromModule(source.path, source.exportName, label);
    const path = resolve(source.path);
    if (isCatalog(loaded)) document = documentOf(loaded, path, repository.nameOf(path));
  }
  return document && contractsIn(document, 'catalog', '', repository);
}

export async function existingSource(operand: string): Promise<ContractSource> {
  const source = contractSource(operand);
  if (source.kind === 'built-in') return source;
  await access(source.path).catch((error) => {
    const help = /[./\\]/.test(operand) ? [] : CONTRACT_HELP;
    throw new Error([fileError(source.path, error).message, ...help].join('\n'));
  });
  return source;
}

export async function fromModule(
  path: string,
  fragment: string | undefined,
  label: string,
): Promise<Contract | Catalog> {
  const [exportName, type] = fragment?.split(/\/(.*)/s) ?? [];
  const namespace = await import(pathToFileURL(path).href).catch((cause) => {
    const isTypeScript = cause?.code === 'ERR_UNKNOWN_FILE_EXTENSION';
    const advice = isTypeScript
      ? '\nThis Node.js cannot load TypeScript: name the built file.'
      : '';
    throw new Error(`${label} could not be loaded: ${cause?.message ?? cause}${advice}`, { cause });
  });
  // Node finds only some of a CommonJS module's exports by name; all are on its default export.
  const { 'module.exports': _, ...exported } = {
    ...(isDefinition(namespace.default) ? {} : namespace.default),
    ...namespace,
    ...(isDefinition(namespace.default?.default) && { default: namespace.default.default }),
  };
  const names = Object.keys(exported).filter((name) => isDefinition(exported[name]));
  const isOnlyOne = names.length === 1 && (exportName ?? 'default') === 'default';
  const chosen = isOnlyOne ? names[0] : (exportName ?? 'default');
  if (names.includes(chosen)) {
    const found = define(exported[chosen], label);
    if (type === undefined) return found;
    if (isCatalog(found) && found.types.includes(type)) return found.contractFor(type);
    throw new Error(`${label}: ${chosen} is no catalog with the type ${type}`);
  }
  if (names.length === 0) throw new Error(`${label} exports no contract`);
  throw new Error(`${label}: choose a contract with ${names.map((n) => `#${n}`).join(' or ')}`);
}

function isDefinition(value: unknown): value is ContractDefinition | Catalog {
  if (typeof value !== 'object' || value === null) return false;
  return 'versions' in value || 'schema' in value || isCatalog(value);
}

function define(definition: ContractDefinition | Contract | Catalog, label: string) {
  try {
    if (!isCatalog(definition))
      return isContract(definition) ? definition : defineContract(definition);
    // A catalog finds the mistakes in its contracts only when it compiles them.
    definition.toJSON();
    return definition;
  } catch (cause) {
    throw new Error(`${label}: ${(cause as Error).message}`, { cause });
  }
}
