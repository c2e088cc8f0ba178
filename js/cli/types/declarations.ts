// json-schema-to-typescript writes the declarations. It is given a schema that is rebuilt from the
// shapes, never the user's own. It would turn a user's `tsType` into code, and fetch a user's
// `$ref`.
import type { compile as Compile, JSONSchema, Options } from 'json-schema-to-typescript';
import type { CatalogFile } from '../../boundary/contract/catalog-types.js';
import type { ContractFile } from '../../boundary/contract/contract-types.js';
import { mergeEqualDefinitions } from '../shapes/merge.js';
import { readVersions } from '../shapes/read-contract.js';
import { plainLines } from '../shapes/read-schema.js';
import {
  type ArrayForm,
  type NamedShape,
  type ObjectForm,
  partsOf,
  type Shape,
  unionOf,
} from '../shapes/shape.js';
import { WRITTEN_BY } from '../write-text.js';

const BANNER = `// ${WRITTEN_BY} types\`. Change the contract, and not this file.`;
const OPTIONS: Partial<Options> = {
  bannerComment: '',
  $refOptions: { resolve: { external: false } },
  style: { printWidth: 100, bracketSpacing: true },
};
const SCALARS = {
  string: 'string',
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  null: 'null',
  date: 'Date',
  bigint: 'bigint',
};
/**
 * A tuple becomes a union with one member for each length. With more optional items than this, it
 * is written as an array instead.
 */
const MOST_OPTIONAL_ITEMS = 20;

/**
 * Returns the TypeScript declarations. A catalog gets a type for each contract, and a map of those
 * types that can be passed to `defineCatalog`.
 */
export async function declarationsOf(
  file: ContractFile | CatalogFile,
  compile: typeof Compile,
): Promise<string> {
  const files = 'contracts' in file ? Object.values(file.contracts) : [file];
  const versions = files.map(readVersions);
  mergeEqualDefinitions(versions.flat());
  const roots = files.map((one, at) => rootOf(one, versions[at]));
  const root = 'contracts' in file ? mapOf(file, roots) : roots[0];

  const writer = new SchemaWriter();
  writer.nameOf(root);
  const declarations = [BANNER];
  // Compile one declaration at a time, since the library recurses along a chain of references.
  for (const [{ shape }, title] of writer.names) {
    const schema = { ...writer.schemaOf(shape, title), title };
    declarations.push((await compile(schema, title, OPTIONS)).trim());
  }
  return declarations.join('\n\n');
}

function rootOf(file: ContractFile, versions: NamedShape[]): NamedShape {
  const root: NamedShape = file.versions
    ? { name: file.name, shape: unionOf(versions.map((target) => ({ kind: 'reference', target }))) }
    : versions[0];
  if (file.description) root.shape = { ...root.shape, description: plainLines(file.description) };
  return root;
}

function mapOf({ name, contracts }: CatalogFile, roots: NamedShape[]): NamedShape {
  const fields = Object.keys(contracts).map((type, at) => ({
    name: type,
    shape: { kind: 'reference', target: roots[at] } as const,
    isRequired: true,
  }));
  return { name, shape: { kind: 'object', fields, others: [], isClosed: true } };
}

class SchemaWriter {
  /** Each definition's name. The map grows during iteration, as new definitions are referred to. */
  readonly names = new Map<NamedShape, string>();
  /**
   * How often each name was requested. `Date` is reserved, so that no type hides the global one.
   */
  readonly #wanted = new Map([['Date', 1]]);

  nameOf(definition: NamedShape): string {
    const known = this.names.get(definition);
    if (known) return known;
    const wanted = identifierOf(definition.name);
    const times = (this.#wanted.get(wanted) ?? 0) + 1;
    this.#wanted.set(wanted, times);
    // `identifierOf` never returns an underscore, so a suffixed name cannot collide with another.
    const name = times === 1 ? wanted : `${wanted}_${times}`;
    this.names.set(definition, name);
    return name;
  }

  /** `owner` is the name of the declaration that the shape is in. */
  schemaOf(shape: Shape, owner: string): JSONSchema {
    // In a comment, a word that starts with @ would be an instruction to the compiler.
    const description = shape.description?.replace(/(?<![\w\\])@/g, '\\@');
    return {
      ...this.#formOf(shape, owner),
      ...(description && { description }),
      ...(shape.isDeprecated && { deprecated: true }),
    };
  }

  #formOf(shape: Shape, owner: string): JSONSchema {
    const each = (parts: Shape[]) => parts.map((part) => this.schemaOf(part, owner));
    switch (shape.kind) {
      case 'any':
        return { tsType: 'unknown' };
      case 'never':
        return { tsType: 'never' };
      case 'scalar':
        if (shape.mayBeBig) return { anyOf: [{ tsType: 'number' }, { tsType: 'bigint' }] };
        return { tsType: SCALARS[shape.type] };
      case 'literals':
        return { anyOf: shape.values.map((value) => ({ tsType: JSON.stringify(value) })) };
      case 'reference':
        return { tsType: this.nameOf(shape.target) };
      case 'union':
        return { anyOf: each(shape.parts) };
      case 'intersection':
        return { allOf: each(shape.parts) };
      case 'object':
        return this.#object(shape, owner);
      case 'array':
        return this.#array(shape, owner);
    }
  }

  /**
   * As in an inferred type, an undeclared field compiles only where the schema explicitly allows
   * it.
   */
  #object({ fields, others, isClosed }: ObjectForm, owner: string): JSONSchema {
    const properties = fields.map(({ name, shape }) => [name, this.schemaOf(shape, owner)]);
    const isWhollyKnown = isClosed || others.some(({ pattern }) => pattern === undefined);
    // An index signature also constrains the declared fields, so it is typed only if there are
    // none.
    const index =
      fields.length === 0 && isWhollyKnown
        ? this.schemaOf(unionOf(others.map(({ shape }) => shape)), owner)
        : fields.length === 0 || others.length > 0;
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
      additionalProperties: index,
    };
  }

  #array({ prefix, minItems, rest }: ArrayForm, owner: string): JSONSchema {
    const optional = prefix.length - minItems;
    if (prefix.length === 0 || optional > MOST_OPTIONAL_ITEMS) {
      return { type: 'array', items: this.schemaOf(unionOf([...prefix, rest]), owner) };
    }
    // Each length repeats the items. A compound item gets a name, or nested tuples would multiply
    // in size.
    const items = prefix.map((shape): Shape => {
      if (optional === 0 || partsOf(shape).length === 0) return shape;
      return { kind: 'reference', target: { name: `${owner.split('Item')[0]} item`, shape } };
    });
    const tupleOf = (length: number): JSONSchema => ({
      type: 'array',
      items: items.slice(0, length).map((item) => this.schemaOf(item, owner)),
      minItems: length,
      ...(length === items.length &&
        rest.kind !== 'never' && { additionalItems: this.schemaOf(rest, owner) }),
    });
    return { anyOf: Array.from({ length: optional + 1 }, (_, more) => tupleOf(minItems + more)) };
  }
}

/**
 * Returns a name that the library will not alter: ASCII, with a capital after each run of digits.
 */
function identifierOf(name: string): string {
  const words =
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z]+|\d+/gi) ?? [];
  const joined = words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
  return /^[A-Z]/.test(joined) ? joined : `Type${joined}`;
}
