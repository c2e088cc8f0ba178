// Turns a definition into the contract file, which is plain JSON. Every default is written out, so
// that a later release can change a default without changing existing contracts. Rust validates the
// resulting file.

import { ContractDefinitionError, ContractOptionError } from '../errors.js';
import { defaults } from '../wasm/core.js';
import type { ContractDefinition, ContractFile, JsonSchema } from './contract-types.js';
import type { ContractCode, Parsing } from './conversion.js';
import { toJsonSchema } from './standard-schema.js';

/** The default size limit: 256 KiB, inclusive. */
export const MAX_MESSAGE_BYTES = defaults.maxBytes;

interface FileInProgress {
  file: ContractFile;
  code: ContractCode;
  warnings: string[];
}

/**
 * Returns the default of `strict`. It is false for a contract file exported before 0.3.0, which has
 * no `strict` setting. Such a file is recognised by stating all four of these settings, none of
 * them as 'auto'.
 */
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
      // A library parses only whole messages, so not a schema in `refs`, whose `version` is null.
      const converted = toJsonSchema(source, parse && version !== null, formats);
      const { parser } = converted;
      // With `bigIntegers` the library must run: the export would accept a bigint for a number.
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

/** Throws for an option that JSON cannot hold, such as a function, which would be silently lost. */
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

/** A value that is not an object is returned unchanged, so that Rust reports the mistake. */
function mapValues(object: unknown, map: (key: string, value: unknown) => JsonSchema) {
  if (typeof object !== 'object' || object === null || Array.isArray(object)) return object;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}

/** `versions` must be in ascending order. */
function upgradesOf(upgrade: unknown, versions: number[]): ContractCode['upgrades'] {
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
