// What a schema library does that its exported JSON Schema does not.

import { type SchemaNode, subschemas } from '../plain-schema.js';

export interface Gap {
  /** The warning, if the library is not run. Without one, the loss is not worth a warning. */
  readonly what?: string | undefined;
  /**
   * `output` if the library only gives another value, and `fault` if no message can have this type.
   * Otherwise the library may refuse what the export accepts.
   */
  readonly effect?: 'output' | 'fault' | undefined;
  /** Whether the checks that follow see another value than was sent, such as a trimmed one. */
  readonly changesValue?: boolean | undefined;
  /** Whether `formats: 'assert'` checks the same, more or less. */
  readonly isFormat?: boolean | undefined;
  /** The rule's functions and settings, by which `compat` knows that it has not changed. */
  readonly code?: readonly unknown[] | undefined;
}

/** In `code`, for a function that the library keeps out of sight. */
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

/** For a type that no message can hold, such as a Map. */
export function neverSent(what: string): SchemaNode {
  return withGaps({}, { what: `${what} has no form in JSON`, effect: 'fault' });
}

/** The text of some gaps' code, and whether that is all of it. */
export function codeText(gaps: readonly Gap[]): { text: string; isWhole: boolean } {
  let isWhole = true;
  const text = JSON.stringify(
    gaps.map(({ code }) => code),
    (_, value: unknown) => {
      isWhole &&= value !== UNSEEN;
      // Line ends and indentation depend on the checkout.
      if (typeof value === 'function') return String(value).replace(/\s+/g, ' ');
      if (typeof value === 'bigint' || value instanceof RegExp) return String(value);
      const inner = typeof value === 'object' && value !== null ? gapsOf(value as SchemaNode) : [];
      return inner.length > 0
        ? { ...(value as SchemaNode), code: inner.map(({ code }) => code) }
        : value;
    },
  );
  return { text, isWhole };
}
