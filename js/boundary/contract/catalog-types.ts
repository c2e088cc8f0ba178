import type { Contract, ContractFile } from './contract-types.js';
import type { Accepted, Parsed, Schema } from './schema-types.js';

/** A payload for each type of job. */
export type ByType = { readonly [type: string]: unknown };

export interface CatalogDefinition {
  name: string;
  /** For each type of job: a schema, a contract, or what `defineContract` takes. */
  contracts: { readonly [type: string]: Schema };
}

/** A catalog as plain JSON: what `JSON.stringify` writes, and `defineCatalog` takes back. */
export interface CatalogFile {
  name: string;
  contracts: { [type: string]: ContractFile };
}

/** The contracts of a service's job types. Handlers get `Messages`, and a producer takes `Inputs`. */
export interface Catalog<Messages = ByType, Inputs = Messages> {
  readonly name: string;
  readonly types: readonly (keyof Messages & string)[];
  readonly contracts: {
    readonly [Type in keyof Messages]: Contract<
      Messages[Type],
      string,
      Inputs[Type & keyof Inputs]
    >;
  };
  /** For a type that it does not have, the contract refuses every message as `UNKNOWN_TYPE`. */
  contractFor<Type extends keyof Messages>(
    type: Type,
  ): Contract<Messages[Type], string, Inputs[Type & keyof Inputs]>;
  contractFor(type: string | undefined): Contract<Messages[keyof Messages], string, unknown>;
  /** It compiles every contract, and so throws if any has a mistake. */
  toJSON(): CatalogFile;
  /** Carries the types. It does not exist at run time. */
  readonly '~types'?: { messages: Messages; inputs: Inputs };
}

/** As an option takes it. The compiler then need not compare its contracts one by one. */
export interface AnyCatalog<Messages = unknown, Inputs = unknown> {
  readonly name: string;
  readonly types: readonly string[];
  readonly '~types'?: { messages: Messages; inputs: Inputs };
}

/** What the handler of each type gets. */
export type MessagesOf<C extends AnyCatalog> = NonNullable<C['~types']>['messages'];

/** What a producer takes for each type. */
export type InputsOf<C extends AnyCatalog> = NonNullable<C['~types']>['inputs'];

/** Turns a union of `{ name, data }` into a map of job types to payloads. */
export type PayloadsByName<Jobs extends { name: string }> = {
  [Job in Jobs as Job['name']]: 'data' extends keyof Job ? Job['data'] : undefined;
};

type SchemaIn<Entry> = Entry extends { '~standard': unknown }
  ? Entry
  : Entry extends { schema: infer Inner }
    ? Inner
    : Entry;

type MessageIn<Entry> = Entry extends Contract
  ? NonNullable<Entry['~types']>['message']
  : Entry extends { parse: false }
    ? Accepted<SchemaIn<Entry>>
    : Parsed<SchemaIn<Entry>, Accepted<SchemaIn<Entry>>>;

/** JSON has no `undefined`, whatever a schema library accepts. */
type InputIn<Entry> = Exclude<
  Entry extends Contract ? NonNullable<Entry['~types']>['input'] : Accepted<SchemaIn<Entry>>,
  void
>;

/** The types that were stated by hand, or else those that were inferred. */
type Either<Stated, Inferred> = [Stated] extends [never] ? Inferred : Stated;

export type DefineCatalog = <
  Messages = never,
  Inputs = Messages,
  const Entries extends { readonly [type: string]: Schema } = {
    readonly [Type in keyof Messages & string]: Schema;
  },
>(definition: {
  name: string;
  contracts: Entries;
  // Inside another call's options, the stated types would otherwise be inferred as `unknown`.
}) => NoInfer<
  Catalog<
    Either<Messages, { -readonly [Type in keyof Entries]: MessageIn<Entries[Type]> }>,
    Either<Inputs, { -readonly [Type in keyof Entries]: InputIn<Entries[Type]> }>
  >
>;
