// Turns a definition into the contract file: plain JSON, with every default written out, so that
// a later release could change a default and no contract.
// Whether the file makes sense is decided in Rust.

import { refuseUnknown } from '../../options.js';
import { emitWarning } from '../../warnings.js';
import { ContractDefinitionError } from '../errors.js';
import { defaults } from '../wasm/core.js';
import type { ContractDefinition, ContractFile, JsonSchema } from './contract-types.js';
import type { Code } from './conversion.js';
import type { Parser } from './libraries/library.js';
import type { Node } from './plain-schema.js';
import {
  type ConvertedSchema,
  toJsonSchema,
  UNEXPORTED,
  uncheckedFormats,
} from './standard-schema.js';

/** The default size limit: 256 KiB, inclusive. */
export const MAX_MESSAGE_BYTES = defaults.maxBytes;

/** A contract's options but for `parse` and `upgrade`, which are code. */
const IN_FILE = new Set([
  ...['name', 'versions', 'schema', 'refs', 'formats', 'unknownFields', 'maxBytes'],
  ...['versionField', 'defaultVersion', 'publishVersions', 'description', 'owner'],
  ...['idempotencyKey', 'subject', 'auditFields', 'conflictIgnores'],
]);

interface Draft {
  file: ContractFile;
  code: Code;
  warnings: string[];
}

/** `baseFormats` is the setting of the contract that this one is derived from. */
export function toContractFile(definition: ContractDefinition, baseFormats?: string): Draft {
  const { parse = false, upgrade, ...options } = withoutFunctions(definition);
  const { name, versions, schema, refs, versionField, maxBytes, formats, unknownFields, ...rest } =
    options;
  if (typeof parse !== 'boolean') throw new ContractDefinitionError('parse must be true or false');
  const places = new Map<string, ConvertedSchema>();
  const parsers = new Map<number | undefined, Parser>();

  function convert(place: string, source: unknown, version?: number | null): JsonSchema {
    try {
      // A library runs on whole messages, so not on one of `refs`.
      const converted = toJsonSchema(source, parse && version !== null);
      places.set(place, converted);
      if (converted.parser) parsers.set(version as number | undefined, converted.parser);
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
  // Once the user has chosen a setting, there is no warning about formats.
  const ignoresUnasked =
    formats === undefined &&
    (baseFormats === 'ignore' || [...places.values()].some(({ library }) => library));
  const warnings = [...places].flatMap(([place, converted]) =>
    unenforced(converted, ignoresUnasked).map((rule) => `${place}: ${rule}`),
  );
  if (parse && parsers.size === 0) {
    warnings.push('parse: true does nothing, since JSON Schema and TypeBox have no parser to run');
  }
  const file = {
    name,
    versionField: versionField ?? defaults.versionField,
    // Sorted, so that equal contracts have equal files.
    ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
    maxBytes: maxBytes ?? defaults.maxBytes,
    formats: formats ?? (ignoresUnasked ? 'ignore' : defaults.formats),
    unknownFields: unknownFields ?? defaults.unknownFields,
    ...schemas,
  };
  const upgrades = upgradesOf(upgrade, Object.keys(versions ?? {}).map(Number));
  return { file: file as ContractFile, code: { parsers, upgrades }, warnings };
}

/** JSON has no place for a function, so such an option would be lost without a word. */
function withoutFunctions(definition: ContractDefinition): ContractDefinition {
  const kept = Object.entries(definition).map(([option, value]) => {
    // An ArkType schema is a function.
    if (option === 'schema' || (typeof value !== 'function' && typeof value !== 'symbol')) {
      return [option, value];
    }
    if (IN_FILE.has(option) || option === 'parse' || option === 'upgrade') {
      emitWarning(
        'INVALID_OPTION',
        `defineContract ignores ${option}: it cannot be a ${typeof value}.`,
      );
    } else {
      refuseUnknown({ [option]: value }, 'defineContract');
    }
    return [option, undefined];
  });
  return Object.fromEntries(kept);
}

/** What is no object is left for Rust to refuse. */
function mapValues(object: unknown, map: (key: string, value: unknown) => JsonSchema) {
  if (typeof object !== 'object' || object === null || Array.isArray(object)) return object;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}

function unenforced({ schema, library, parser, lost }: ConvertedSchema, ignoresFormats: boolean) {
  const formats =
    ignoresFormats && !parser ? uncheckedFormats(schema as Node, library?.vendor) : [];
  const rules = [...lost, ...formats].map(({ pointer, what }) => `at #${pointer}: ${what}`);
  const paths = schema[UNEXPORTED];
  if (parser || !Array.isArray(paths)) return rules;
  const places = paths.map((path) => path || 'the message').join(', ');
  return [...rules, `a schema library checks more of ${places} than this file holds`];
}

/** `versions` ascend. */
function upgradesOf(upgrade: unknown, versions: number[]): Code['upgrades'] {
  if (upgrade === undefined) return new Map();
  if (typeof upgrade !== 'object' || upgrade === null || Array.isArray(upgrade)) {
    throw new ContractDefinitionError('upgrade must be an object of functions, by version');
  }
  const steps = Object.entries(upgrade).map(([key, run]) => {
    const from = Number(key);
    const to = versions.find((version) => version > from);
    const mistake = (what: string) => new ContractDefinitionError(`upgrade has ${key}, ${what}`);
    if (!versions.includes(from)) throw mistake('which is not in versions');
    if (to === undefined) throw mistake('but no later version to lead to');
    if (typeof run !== 'function') throw mistake('which must be a function');
    return [from, { run, to }] as const;
  });
  return new Map(steps);
}
