// Exports a library's schema to JSON Schema. A library's own export does not report what it leaves
// out. So the other files in this folder read each library's schemas directly, and record each rule
// that cannot be exported as a gap (see gaps.ts).

import { child, NATIVE_TYPE, type SchemaNode, subschemas } from '../plain-schema.js';
import { annotate } from './annotations.js';
import type { Check } from './checks.js';
import { allGaps, gapsOf, UNSEEN, withGaps, withResolver } from './gaps.js';
import { constrain, ifItFits, REPAIR, type Repair } from './nodes.js';

/** Reads one schema, and calls `exporter.export` for those within it. */
export type SchemaReader<Source> = (source: Source, exporter: Exporter<Source>) => SchemaNode;

/** How many levels to follow a function that builds a new recursive schema on each call. */
const MAX_UNROLLED = 4;

export class Exporter<Source> {
  readonly #read: SchemaReader<Source>;
  /** A schema is undefined while it is being read. */
  readonly #exported = new Map<unknown, { schema?: SchemaNode; ref?: string }>();
  /** The entries of `$defs`, keyed by their `$ref`. */
  readonly #definitions = new Map<string, { name: string; schema: SchemaNode }>();
  readonly #getters: string[] = [];

  /**
   * Exports a whole schema. With `parse`, the library runs too. The export may then omit any rule,
   * but must never refuse a value that the library accepts.
   */
  static run<Source>(source: Source, read: SchemaReader<Source>, parse: boolean): SchemaNode {
    const exporter = new Exporter(read, parse);
    exporter.#exported.set(source, { ref: '#' });
    const root = read(source, exporter);
    return withResolver(exporter.#withDefinitions(root), (reference) =>
      reference === '#' ? root : exporter.#definitions.get(reference as string)?.schema,
    );
  }

  private constructor(
    read: SchemaReader<Source>,
    readonly parse: boolean,
  ) {
    this.#read = read;
  }

  /** Exports a subschema. It goes into `$defs` if it has a name or is recursive. */
  export(source: Source, name?: string, identity: unknown = source): SchemaNode {
    const known = this.#exported.get(identity);
    if (known?.schema) return known.schema;
    if (known) {
      known.ref ??= this.#reserve(name);
      return { $ref: known.ref };
    }
    const entry: { schema?: SchemaNode; ref?: string } = {};
    this.#exported.set(identity, entry);
    const schema = this.#read(source, this);
    if (name !== undefined) entry.ref ??= this.#reserve(name);
    entry.schema = entry.ref === undefined ? schema : this.#define(entry.ref, schema);
    return entry.schema;
  }

  /** Exports a lazy schema, which `getter` returns when it is first needed. */
  lazy(getter: unknown, read: () => SchemaNode): SchemaNode {
    const text = String(getter);
    if (this.#getters.filter((outer) => outer === text).length === MAX_UNROLLED) {
      return this.leftToLibrary('a recursive schema that is built anew at each level', UNSEEN);
    }
    this.#getters.push(text);
    const schema = read();
    this.#getters.pop();
    return schema;
  }

  /** Returns the target of a `$ref` if it has been exported yet, and otherwise `schema` itself. */
  resolve(schema: SchemaNode): SchemaNode {
    return this.#definitions.get(schema.$ref as string)?.schema ?? schema;
  }

  /** Exports a type that only the library can check. Without `parse`, such a type is an error. */
  leftToLibrary(what: string, ...code: unknown[]): SchemaNode {
    if (this.parse) return withGaps({}, { code });
    const fault = `${what} cannot be exported to JSON Schema, and so needs parse: true`;
    return withGaps({}, { what: fault, effect: 'fault' });
  }

  withChecks(base: SchemaNode, checks: Iterable<Check>): SchemaNode {
    let schema = base;
    for (const check of checks) {
      // Where any value enters a pipe, the schema at its end is the one that declares the fields.
      if (this.parse && check.next && Object.keys(schema).length === 0) {
        schema = withGaps(this.#loosened(check.next, 'preprocess'), ...gapsOf(schema));
      }
      const type = NATIVE_TYPE in schema ? undefined : schema.type;
      const kind = type === 'integer' ? 'number' : type;
      const keywords =
        kind === 'string' || kind === 'number' || kind === 'array' ? check[kind] : undefined;
      const isChanged = gapsOf(schema).some(({ changesValue }) => changesValue);
      const isApplied = keywords && !(this.parse && (isChanged || check.isApproximate));
      if (kind === 'string' && check.format && !(this.parse && isChanged)) {
        schema = { ...schema, format: check.format };
      }
      if (isApplied) schema = constrain(schema, keywords);
      if (isApplied && (this.parse || check.what === undefined)) continue;
      const what = check.what ?? `the "${check.name}" check is not enforced`;
      schema = withGaps(schema, { ...check, what, code: [check.name, keywords, check.code] });
    }
    return schema;
  }

  /** Loosens a schema whose input the library may convert or replace, so that any value passes. */
  widen(schema: SchemaNode, what: string, repair?: Repair, ...code: unknown[]): SchemaNode {
    const gap = { what, changesValue: true, code: [schema, ...code] };
    return withGaps(this.parse ? annotate(this.#loosened(schema, repair), schema) : schema, gap);
  }

  /** Accepts any value, and keeps what `schema` says of dates and undeclared fields. */
  #loosened(schema: SchemaNode, repair: Repair | undefined): SchemaNode {
    const native = schema[NATIVE_TYPE] as string | undefined;
    if (native) {
      const isPreprocessed = [repair, schema[REPAIR]].includes('preprocess');
      const coerced = { [NATIVE_TYPE]: native.replace(/^(coerced-)?/, 'coerced-') };
      return isPreprocessed ? { ...coerced, [REPAIR]: 'preprocess' } : coerced;
    }
    const hasInside = [...subschemas(schema)].some(
      ([, part]) => NATIVE_TYPE in part || '$ref' in part || part.type === 'object',
    );
    if (!hasInside || allGaps(schema).some(([, { effect }]) => effect === 'fault')) return {};
    return ifItFits('$ref' in schema ? schema : this.#define(this.#reserve(), schema), repair);
  }

  /**
   * Exports a coerced type. A coerced date or big integer is not widened without `parse`, since its
   * purpose is to accept the string that is sent.
   */
  coerced(schema: SchemaNode): SchemaNode {
    const isAsSent = !this.parse && NATIVE_TYPE in schema;
    return isAsSent ? schema : this.widen(schema, 'coerce is not applied');
  }

  #reserve(wanted = 'part'): string {
    for (let count = 1; ; count++) {
      const name = count === 1 ? wanted : `${wanted}${count}`;
      const ref = `#${encodeURI(child('/$defs', name)).replaceAll('#', '%23')}`;
      if (this.#definitions.has(ref)) continue;
      this.#definitions.set(ref, { name, schema: { $ref: ref } });
      return ref;
    }
  }

  #define($ref: string, schema: SchemaNode): SchemaNode {
    (this.#definitions.get($ref) as { schema: SchemaNode }).schema = schema;
    return { $ref };
  }

  /**
   * Adds the `$defs` that `root` uses. Definitions that were read only for a gap's code are
   * omitted.
   */
  #withDefinitions(root: SchemaNode): SchemaNode {
    const used = new Map<string, SchemaNode>();
    const visit = (schema: SchemaNode): void => {
      for (const [, { $ref }] of subschemas(schema)) {
        const definition = this.#definitions.get($ref as string);
        if (!definition || used.has(definition.name)) continue;
        used.set(definition.name, definition.schema);
        visit(definition.schema);
      }
    };
    visit(root);
    return used.size > 0 ? { ...root, $defs: Object.fromEntries(used) } : root;
  }
}
