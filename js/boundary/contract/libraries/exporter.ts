// Exports one schema of a library. A library's own export cannot say what it has left out, so the
// files beside this one read each library's schemas themselves, and note every gap.

import { child, NATIVE_TYPE, type SchemaNode, subschemas } from '../plain-schema.js';
import type { Check } from './checks.js';
import { allGaps, gapsOf, UNSEEN, withGaps } from './gaps.js';
import { annotate, constrain } from './nodes.js';

/** Reads one schema, and calls `exporter.export` for those within it. */
export type SchemaReader<Source> = (source: Source, exporter: Exporter<Source>) => SchemaNode;

/** A function that builds a new recursive schema on each call is followed this far. */
const MAX_UNROLLED = 4;

export class Exporter<Source> {
  readonly #read: SchemaReader<Source>;
  /** A schema is undefined while it is being read. */
  readonly #exported = new Map<unknown, { schema?: SchemaNode; ref?: string }>();
  /** By `$ref`. */
  readonly #definitions = new Map<string, { name: string; schema: SchemaNode }>();
  readonly #getters: string[] = [];

  /** With `parse` the library runs too, so the export may leave out anything, but refuse no more. */
  static run<Source>(source: Source, read: SchemaReader<Source>, parse: boolean): SchemaNode {
    const exporter = new Exporter(read, parse);
    exporter.#exported.set(source, { ref: '#' });
    return exporter.#withDefinitions(read(source, exporter));
  }

  private constructor(
    read: SchemaReader<Source>,
    readonly parse: boolean,
  ) {
    this.#read = read;
  }

  /** A schema goes into `$defs` if it has a name, or contains itself. */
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

  /** For a schema that `getter` returns when it is first needed. */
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

  /** What a `$ref` stands for, as far as that is known yet. */
  resolve(schema: SchemaNode): SchemaNode {
    return this.#definitions.get(schema.$ref as string)?.schema ?? schema;
  }

  /** For a type that only the library can check. */
  leftToLibrary(what: string, ...code: unknown[]): SchemaNode {
    if (this.parse) return withGaps({}, { code });
    const fault = `${what} cannot be exported to JSON Schema, and so needs parse: true`;
    return withGaps({}, { what: fault, effect: 'fault' });
  }

  withChecks(base: SchemaNode, checks: Iterable<Check>): SchemaNode {
    let schema = base;
    for (const check of checks) {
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

  /**
   * For a schema to which the library may turn some other value, as by coercion. A value that fits
   * it as it was sent still has its dates and its undeclared fields there.
   */
  widen(schema: SchemaNode, what: string, ...code: unknown[]): SchemaNode {
    const gap = { what, changesValue: true, code: [schema, ...code] };
    if (!this.parse) return withGaps(schema, gap);
    const native = schema[NATIVE_TYPE] as string | undefined;
    const hasInside = [...subschemas(schema)].some(
      ([, part]) => NATIVE_TYPE in part || '$ref' in part || part.type === 'object',
    );
    const hasFault = allGaps(schema).some(([, { effect }]) => effect === 'fault');
    let loose: SchemaNode = {};
    if (native) loose = { [NATIVE_TYPE]: native.replace(/^(coerced-)?/, 'coerced-') };
    else if (hasInside && !hasFault) {
      const shared = '$ref' in schema ? schema : this.#define(this.#reserve(), schema);
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
      loose = { if: shared, then: shared };
    }
    return withGaps(annotate(loose, schema), gap);
  }

  /** The string on the wire is what a coerced date or big integer was written for. */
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

  /** Some were read only to be named in a gap's code, and are left out. */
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
