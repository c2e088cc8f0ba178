// The contracts of a service's job types. Each is compiled when it is first used.
import { ContractDefinitionError, ContractOptionError, InvalidMessageError } from '../errors.js';
import type { Catalog, CatalogDefinition, CatalogFile, DefineCatalog } from './catalog-types.js';
import { defineContract, isContract, refusingContract } from './contract.js';
import type { Contract, ContractDefinition } from './contract-types.js';

/** A global symbol, so that a catalog defined through `import` also works through `require`. */
const CATALOG = Symbol.for('queue-contract.catalog');

/**
 * Defines a catalog, which gives each type of job its own contract. A contract is compiled when it
 * is first used, so a mistake in its schema throws then. Call `toJSON()` to check them all at once.
 */
export const defineCatalog = ((definition: CatalogDefinition): Catalog => {
  const { name, entries } = checkDefinition(definition);
  const types = Object.freeze([...entries.keys()]);
  const compiled = new Map<unknown, Contract>();
  let forUnknownTypes: Contract | undefined;

  function contractFor(type: unknown): Contract {
    let contract = compiled.get(type);
    if (contract) return contract;
    if (!entries.has(type as string)) {
      forUnknownTypes ??= refusingContract(name, () => unknownType(name, types));
      return forUnknownTypes;
    }
    contract = contractOf(type as string, entries.get(type as string));
    compiled.set(type, contract);
    return contract;
  }

  const contracts = Object.create(null);
  for (const type of types) {
    Object.defineProperty(contracts, type, { enumerable: true, get: () => contractFor(type) });
  }
  const toJSON = (): CatalogFile => ({
    name,
    contracts: Object.fromEntries(types.map((type) => [type, contractFor(type).toJSON()])),
  });
  const catalog = Object.defineProperties(
    { name, types, contracts: Object.freeze(contracts) },
    { contractFor: { value: contractFor }, toJSON: { value: toJSON }, [CATALOG]: { value: true } },
  );
  return Object.freeze(catalog) as Catalog;
}) as DefineCatalog;

export function isCatalog(value: unknown): value is Catalog {
  return typeof value === 'object' && value !== null && CATALOG in value;
}

export function checkCatalog(value: unknown): void {
  if (!isCatalog(value)) throw new TypeError('catalog must come from defineCatalog().');
}

/** The error omits the unknown type, since that text may come from a payload. */
export function unknownType(catalog: string, types: readonly string[]): InvalidMessageError {
  const message = 'has a type that is not in the catalog';
  return new InvalidMessageError({
    code: 'UNKNOWN_TYPE',
    message: `${catalog}: the message ${message}`,
    issues: [{ path: '', keyword: 'type', message }],
    hint: `The types are: ${types.join(', ')}.`,
  });
}

function checkDefinition(definition: CatalogDefinition) {
  if (typeof definition !== 'object' || definition === null) {
    throw new ContractDefinitionError('A catalog is defined by an object: { name, contracts }');
  }
  const { name, contracts, ...rest } = definition;
  if (typeof name !== 'string' || name === '') {
    throw new ContractOptionError('Catalog: name must be a string that is not empty');
  }
  const mistake = (text: string) => new ContractOptionError(`Catalog "${name}": ${text}`);
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw mistake(`there is no option "${unknown}"`);
  const isByType = typeof contracts === 'object' && !Array.isArray(contracts);
  const entries = new Map<string, unknown>(isByType ? Object.entries(contracts ?? {}) : []);
  if (entries.size === 0) throw mistake('contracts must give each type a schema or a contract');
  for (const [type, entry] of entries) {
    if (type === '') throw mistake('a type must have a name');
    // ArkType's and Effect's schemas are functions.
    if (entry !== null && /^(object|function|boolean)$/.test(typeof entry)) continue;
    throw mistake(`"${type}" must have a schema or a contract, and has ${entry && typeof entry}`);
  }
  return { name, entries };
}

function contractOf(type: string, entry: unknown): Contract {
  if (isContract(entry)) return entry;
  const definition = isDefinition(entry) ? entry : { schema: entry };
  return defineContract({ name: type, ...definition } as ContractDefinition);
}

/**
 * Tells a contract's definition from a bare schema. Neither `versions` nor `schema` is a JSON
 * Schema keyword, but a library's schema object may have a member of either name.
 */
function isDefinition(value: unknown): value is ContractDefinition {
  if (typeof value !== 'object' || value === null || '~standard' in value) return false;
  return 'versions' in value || 'schema' in value;
}
