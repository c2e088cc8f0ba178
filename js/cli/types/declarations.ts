// json-schema-to-typescript writes the declarations. It is never given a user's schema, whose
// `tsType` would become code and whose `$ref` it would fetch, but one made here from the shapes.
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

const BANNER = '// Written by `queue-contract types`. Change the contract, and not this file.';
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
/** A tuple is a union with one member for each length. Past this many, it is written as an array. */
const MOST_OPTIONAL_ITEMS = 20;

/** A catalog's are a type for each contract, and a map of them that `defineCatalog` can be given. */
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
  // One at a time, since the library follows a chain of references on the stack.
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
  /** It grows while it is iterated, with each definition that is first referred to. */
  readonly names = new Map<NamedShape, string>();
  /** How often each name was wanted. A type called Date would hide the global one. */
  readonly #wanted = new Map([['Date', 1]]);

  nameOf(definition: NamedShape): string {
    const known = this.names.get(definition);
    if (known) return known;
    const wanted = identifierOf(definition.name);
    const times = (this.#wanted.get(wanted) ?? 0) + 1;
    this.#wanted.set(wanted, times);
    // No identifier has an underscore of its own.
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

  /** As with an inferred type, a field that is not declared compiles only where it is invited. */
  #object({ fields, others, isClosed }: ObjectForm, owner: string): JSONSchema {
    const properties = fields.map(({ name, shape }) => [name, this.schemaOf(shape, owner)]);
    const isWhollyKnown = isClosed || others.some(({ pattern }) => pattern === undefined);
    // TypeScript holds the declared fields to the index signature too.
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
    // An item is repeated for each length, so one with parts is named, or nesting would multiply it.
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

/** In the form that the library leaves as it is: ASCII, with a capital after each digit. */
function identifierOf(name: string): string {
  const words =
    name
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[a-z]+|\d+/gi) ?? [];
  const joined = words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
  return /^[A-Z]/.test(joined) ? joined : `Type${joined}`;
}
