// Turns a definition into the contract file: plain JSON, with every default written out, so that
// a later release could change a default and no contract.
// Whether the file makes sense is decided in Rust.

import { ContractDefinitionError, ContractOptionError } from '../errors.js';
import { defaults } from '../wasm/core.js';
import type { ContractDefinition, ContractFile, JsonSchema } from './contract-types.js';
import type { Code, Parsing } from './conversion.js';
import { toJsonSchema } from './standard-schema.js';

/** The default size limit: 256 KiB, inclusive. */
export const MAX_MESSAGE_BYTES = defaults.maxBytes;

interface FileInProgress {
  file: ContractFile;
  code: Code;
  warnings: string[];
}

/** Files from before 0.3.0 have no `strict`, and are known by these four, none of them 'auto'. */
export function isStrict({ versionField, maxBytes, formats, unknownFields }: ContractDefinition) {
  const settings = [versionField, maxBytes, formats, unknownFields];
  return settings.includes(undefined) || formats === 'auto' || unknownFields === 'auto';
}

export function toContractFile(
  definition: ContractDefinition,
  isStrictByDefault: boolean,
): FileInProgress {
  const { parse = true, upgrade, versions, schema, refs, ...settings } = definition;
  const { name, versionField, maxBytes, formats, unknownFields, ...rest } = settings;
  if (typeof parse !== 'boolean') throw new ContractOptionError('parse must be true or false');
  refuseCode({ ...settings, versions, refs });
  const parsers = new Map<number | undefined, Parsing>();
  const warnings: string[] = [];

  function convert(place: string, source: unknown, version?: number | null): JsonSchema {
    try {
      // A library runs on whole messages, so not on one of `refs`.
      const converted = toJsonSchema(source, parse && version !== null, formats);
      const { parser } = converted;
      // The exported rules would let a bigint through where the library's type has a number.
      const isNeeded = parser?.isNeeded || definition.bigIntegers === true;
      if (parser) parsers.set(version as number | undefined, { ...parser, isNeeded });
      warnings.push(...converted.warnings.map((warning) => `${place}: ${warning}`));
      return converted.schema;
    } catch (cause) {
      throw new ContractDefinitionError(`${place}: ${(cause as Error).message}`, { cause });
    }
  }

  const schemas = {
    versions: mapValues(versions, (key, source) => convert(`version ${key}`, source, Number(key))),
    schema: schema === undefined ? undefined : convert('schema', schema),
    refs: mapValues(refs, (uri, source) => convert(`refs[${JSON.stringify(uri)}]`, source, null)),
  };
  const upgrades = upgradesOf(upgrade, Object.keys(versions ?? {}).map(Number));
  if (upgrades.size > 0) rest.upgradedVersions = [...upgrades.keys()] as number[];
  const written = {
    versionField: versionField ?? defaults.versionField,
    maxBytes: maxBytes ?? defaults.maxBytes,
    formats: formats ?? defaults.formats,
    unknownFields: unknownFields ?? defaults.unknownFields,
  } as ContractFile;
  if (isStrict(written) !== isStrictByDefault) rest.strict ??= isStrictByDefault;
  // Sorted, so that equal contracts have equal files.
  const sorted = Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1));
  const first = { name, versionField: written.versionField, ...Object.fromEntries(sorted) };
  const file = { ...first, ...written, ...schemas } as ContractFile;
  return { file, code: { parsers, upgrades }, warnings };
}

/** JSON has no place for a function, so such an option would be lost without a word. */
function refuseCode(options: object): void {
  for (const [option, given] of Object.entries(options)) {
    const isByVersion = option !== 'versions' && option !== 'refs' && typeof given === 'object';
    const values = isByVersion ? Object.values(given ?? {}).flat() : [given];
    const code = values.find((value) => /^(function|symbol|bigint)$/.test(typeof value));
    if (code === undefined) continue;
    throw new ContractOptionError(
      `${option} cannot be a ${typeof code}: only upgrade takes code. A field is given by its name, or by a JSON Pointer`,
    );
  }
}

/** What is no object is left for Rust to refuse. */
function mapValues(object: unknown, map: (key: string, value: unknown) => JsonSchema) {
  if (typeof object !== 'object' || object === null || Array.isArray(object)) return object;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}

/** `versions` ascend. */
function upgradesOf(upgrade: unknown, versions: number[]): Code['upgrades'] {
  if (upgrade === undefined) return new Map();
  if (typeof upgrade !== 'object' || upgrade === null || Array.isArray(upgrade)) {
    throw new ContractOptionError('upgrade must be an object of functions, by version');
  }
  const steps = Object.entries(upgrade).map(([key, run]) => {
    const from = Number(key);
    const to = versions.find((version) => version > from);
    const mistake = (what: string) => new ContractDefinitionError(`upgrade has ${key}, ${what}`);
    if (!versions.includes(from)) throw mistake('which is not in versions');
    if (to === undefined) throw mistake('but no later version to lead to');
    if (typeof run !== 'function') {
      throw new ContractOptionError(`upgrade has ${key}, which must be a function`);
    }
    return [from, { run, to }] as const;
  });
  return new Map(steps);
}
