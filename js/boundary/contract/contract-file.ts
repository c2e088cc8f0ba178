// Turns a definition into the contract file: plain JSON, with every default written out.
// Whether the file makes sense is decided in Rust.

import { ContractDefinitionError } from '../errors.js';
import type { ContractDefinition, ContractFile, JsonSchema } from './contract-types.js';
import { type ConvertedSchema, ignoredFormats, toJsonSchema } from './standard-schema.js';

/** The default size limit: 256 KiB, inclusive. */
export const MAX_MESSAGE_BYTES = 262_144;

interface Draft {
  file: ContractFile;
  warnings: string[];
}

/** `baseFormats` is the setting of the contract that this one is derived from. */
export function toContractFile(definition: ContractDefinition, baseFormats?: string): Draft {
  const places = new Map<string, ConvertedSchema>();

  function convert(place: string, source: unknown): JsonSchema {
    try {
      const converted = toJsonSchema(source);
      places.set(place, converted);
      return converted.schema;
    } catch (cause) {
      throw new ContractDefinitionError(`${place}: ${(cause as Error).message}`, { cause });
    }
  }

  function convertEach(schemas: object | undefined, place: (key: string) => string) {
    if (typeof schemas !== 'object' || schemas === null || Array.isArray(schemas)) return schemas;
    const entries = Object.entries(schemas);
    return Object.fromEntries(entries.map(([key, source]) => [key, convert(place(key), source)]));
  }

  const { name, versions, schema, refs, versionField, maxBytes, formats, unknownFields, ...rest } =
    definition;
  const schemas = {
    versions: convertEach(versions, (version) => `version ${version}`),
    schema: schema === undefined ? undefined : convert('schema', schema),
    refs: convertEach(refs, (uri) => `refs[${JSON.stringify(uri)}]`),
  };
  // Once the user has chosen a setting, there is no warning about formats.
  const ignoresUnasked =
    formats === undefined &&
    (baseFormats === 'ignore' || [...places.values()].some(({ exported }) => exported));
  const warnings = [...places].flatMap(([place, converted]) =>
    [...converted.lost, ...(ignoresUnasked ? ignoredFormats(converted) : [])].map(
      ({ pointer, what }) => `${place}: at #${pointer}: ${what}`,
    ),
  );
  const file = {
    name,
    versionField: versionField ?? 'schema_version',
    // Sorted, so that equal contracts have equal files.
    ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
    maxBytes: maxBytes ?? MAX_MESSAGE_BYTES,
    formats: formats ?? (ignoresUnasked ? 'ignore' : 'assert'),
    unknownFields: unknownFields ?? 'schema',
    ...schemas,
  };
  return { file: file as ContractFile, warnings };
}
