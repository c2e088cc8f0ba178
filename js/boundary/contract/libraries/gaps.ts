// A gap is something that a schema library does and that its exported JSON Schema does not.

import { type SchemaNode, subschemas } from '../plain-schema.js';

export interface Gap {
  /**
   * The warning to give if the library is not run. It is absent if the loss is too small to matter.
   */
  readonly what?: string | undefined;
  /**
   * `output` means that the library only returns a different value. `fault` means that no message
   * can have this type. If unset, the library may refuse a value that the export accepts.
   */
  readonly effect?: 'output' | 'fault' | undefined;
  /** Whether later checks see a changed value, such as a trimmed string. */
  readonly changesValue?: boolean | undefined;
  /** Whether `formats: 'assert'` would make roughly the same check. */
  readonly isFormat?: boolean | undefined;
  /** The rule's functions and settings. `compat` compares their fingerprint to detect a change. */
  readonly code?: readonly unknown[] | undefined;
}

/** Stands in a gap's `code` for a function that the library does not expose. */
export const UNSEEN = Symbol('unseen');

/** A symbol, so that spreading a schema keeps its gaps, and JSON drops them. */
const GAPS = Symbol('gaps');

export function gapsOf(schema: SchemaNode): readonly Gap[] {
  return (schema[GAPS] as Gap[] | undefined) ?? [];
}

export function withGaps(schema: SchemaNode, ...gaps: readonly Gap[]): SchemaNode {
  return gaps.length === 0 ? schema : { ...schema, [GAPS]: [...gapsOf(schema), ...gaps] };
}

/** Every gap in a schema, with its JSON Pointer. */
export function allGaps(root: SchemaNode): [pointer: string, gap: Gap][] {
  return [...subschemas(root)].flatMap(([pointer, schema]) =>
    gapsOf(schema).map((gap): [string, Gap] => [pointer, gap]),
  );
}

/** The schema of a type that JSON cannot hold, such as a Map. It makes the export fail. */
export function neverSent(what: string): SchemaNode {
  return withGaps({}, { what: `${what} has no form in JSON`, effect: 'fault' });
}

/** Returns the schema that a `$ref` of an export names, or undefined for any other value. */
export type RefResolver = (reference: unknown) => SchemaNode | undefined;

/** A root carries its resolver, because its `$defs` lack the schemas that only gaps' code uses. */
const RESOLVER = Symbol('resolver');

export function withResolver(root: SchemaNode, resolve: RefResolver): SchemaNode {
  return { ...root, [RESOLVER]: resolve };
}

export function resolverOf(root: SchemaNode): RefResolver {
  return (root[RESOLVER] as RefResolver | undefined) ?? (() => undefined);
}

/** Serialises gaps' code for fingerprinting. `isWhole` is false if any of it is `UNSEEN`. */
export function codeText(code: unknown, resolve: RefResolver): { text: string; isWhole: boolean } {
  let isWhole = true;
  const followed = new Set<unknown>();
  const text = JSON.stringify(code, (key, value: unknown) => {
    if (key === '$ref' && typeof value === 'string' && !followed.has(value)) {
      followed.add(value);
      return [value, resolve(value)];
    }
    isWhole &&= value !== UNSEEN;
    // Whitespace is normalised, since line ends and indentation vary between checkouts.
    if (typeof value === 'function') return String(value).replace(/\s+/g, ' ');
    if (typeof value === 'bigint' || value instanceof RegExp) return String(value);
    const inner = typeof value === 'object' && value !== null ? gapsOf(value as SchemaNode) : [];
    return inner.length > 0
      ? { ...(value as SchemaNode), code: inner.map(({ code }) => code) }
      : value;
  });
  return { text, isWhole };
}

/** Every field name in a schema, including those in schemas that only its gaps' code holds. */
export function fieldNamesIn(schema: unknown): string[] {
  return [...subschemas(schema)].flatMap(([, part]) => [
    ...Object.keys(part.properties ?? {}),
    ...gapsOf(part).flatMap(({ code = [] }) => code.flat(2).flatMap(fieldNamesIn)),
  ]);
}
