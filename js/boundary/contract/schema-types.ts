/** A JSON Schema as plain data. Only the keywords needed to extend an object's schema are typed. */
export interface JsonSchema {
  type?: string | readonly string[];
  properties?: { [name: string]: JsonSchema | boolean };
  required?: readonly string[];
  [keyword: string]: unknown;
}

/** JSON Schema (TypeBox included), or any Standard Schema. */
export type Schema = object | boolean;

/** The type of the values that a schema accepts, or `unknown` if it cannot be inferred. */
export type Accepted<S> =
  IsAny<S> extends true
    ? unknown
    : S extends { '~standard': { types?: { input: infer Input } | undefined } }
      ? Input
      : S extends { _input: infer Input; _def: object }
        ? Input // zod before 3.24
        : S extends { static: unknown; params: unknown[] }
          ? (S & { params: [] })['static'] // TypeBox 0.34
          : FromJsonSchema<S, S>;

/** The type that a library's parse returns, or `Otherwise` for a schema without a parser. */
export type Parsed<S, Otherwise> =
  IsAny<S> extends true
    ? unknown
    : S extends { '~standard': { types?: { output: infer Output } | undefined } }
      ? Output
      : S extends { _output: infer Output; _def: object }
        ? Output
        : Otherwise;

type IsAny<T> = 0 extends 1 & T ? true : false;

/** Merges an intersection into one object type, which editors show far more readably. */
export type Flatten<T> = { [Key in keyof T]: T[Key] } & {};

// `any` matches every keyword, including `$ref: '#'`, so it would recurse without end.
type FromJsonSchema<S, Root> = IsAny<S> extends true ? unknown : FromKeywords<S, Root>;

// TypeBox 1 needs few special cases here, because its types already describe their JSON Schema.
type FromKeywords<S, Root> = S extends false
  ? never
  : S extends { '~unsafe': infer Stated }
    ? Stated
    : S extends { 'x-queue-contract-type': infer Name extends keyof Natives }
      ?
          | Natives[Name]
          | Exclude<FromType<S, Root>, unknown extends FromType<S, Root> ? unknown : string>
      : S extends { '~kind': 'Cyclic'; $ref: infer Name; $defs: infer Definitions }
        ? FromJsonSchema<Definitions[Name & keyof Definitions], S>
        : S extends { const: infer Value }
          ? Value
          : S extends { enum: readonly (infer Value)[] }
            ? Value
            : FromType<S, Root> & FromReference<S, Root> & FromUnion<S, Root> & FromAllOf<S, Root>;

type FromReference<S, Root> = S extends {
  $ref: `#/$defs/${infer Name}` | `#/definitions/${infer Name}`;
}
  ? FromDefinition<Name, Root>
  : S extends { $ref: '#' }
    ? FromJsonSchema<Root, Root>
    : S extends { '~kind': 'Ref'; $ref: infer Name }
      ? FromDefinition<Name, Root>
      : unknown;

type FromDefinition<Name, Root> = Root extends { $defs: infer All } | { definitions: infer All }
  ? Name extends keyof All
    ? FromJsonSchema<All[Name], Root>
    : unknown
  : unknown;

type FromUnion<S, Root> = S extends
  | { anyOf: readonly (infer Branch)[] }
  | { oneOf: readonly (infer Branch)[] }
  ? FromJsonSchema<Branch, Root>
  : unknown;

type FromAllOf<S, Root> = S extends { allOf: readonly [infer First, ...infer Rest] }
  ? FromJsonSchema<First, Root> & FromAllOf<{ allOf: Rest }, Root>
  : unknown;

type FromType<S, Root> = S extends { type: readonly (infer Name)[] }
  ? FromTypeName<Name, S, Root>
  : S extends { type: infer Name }
    ? FromTypeName<Name, S, Root>
    : unknown;

type FromTypeName<Name, S, Root> = Name extends keyof Scalars
  ? Scalars[Name]
  : Name extends 'array'
    ? FromArray<S, Root>
    : Name extends 'object'
      ? FromObject<S, Root>
      : unknown;

interface Natives {
  date: Date;
  bigint: bigint;
}

interface Scalars {
  /** TypeBox has this type, though JSON Schema does not. */
  bigint: bigint;
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type FromArray<S, Root> = S extends { '~kind': 'Tuple'; items: infer Items }
  ? { [Index in keyof Items]: FromJsonSchema<Items[Index], Root> }
  : S extends { prefixItems: unknown }
    ? unknown[]
    : S extends { items: infer Item }
      ? FromJsonSchema<Item, Root>[]
      : unknown[];

type FromObject<S, Root> = S extends { properties: infer Properties }
  ? FromProperties<Properties, RequiredNames<S>, Root> & OtherProperties<S>
  : S extends { patternProperties: Record<string, infer Value> }
    ? { [name: string]: S extends { '~kind': 'Record' } ? FromJsonSchema<Value, Root> : unknown }
    : S extends { additionalProperties: infer Value }
      ? { [name: string]: FromJsonSchema<Value, Root> }
      : { [name: string]: unknown };

type FromProperties<Properties, Needed, Root> = Flatten<
  { [Name in keyof Properties & Needed]: FromJsonSchema<Properties[Name], Root> } & {
    [Name in Exclude<keyof Properties, Needed>]?: FromJsonSchema<Properties[Name], Root>;
  }
>;

type RequiredNames<S> = S extends { required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

// Undeclared fields compile only where the schema explicitly allows them, which catches typos.
type OtherProperties<S> = S extends
  | { additionalProperties: true | object }
  | { patternProperties: object }
  ? { [name: string]: unknown }
  : unknown;
