import type { Accepted, Flatten, JsonSchema, Schema } from './schema-types.js';

export type { JsonSchema };

/** The settings of a contract, apart from its name and its schemas. */
interface ContractOptions {
  /** The top-level field that holds a message's version. Default: `schema_version`. */
  versionField?: string;
  /** The version of a message without that field. Default: such a message is refused. */
  defaultVersion?: number;
  /** The versions that may be published; the others are only consumed. Default: all. */
  publishVersions?: readonly number[];
  /** Top-level fields, required in every version, that together identify a job. */
  idempotencyKey?: readonly string[];
  /** The top-level field that says whose data this is, for erasure. */
  subject?: string;
  /** Top-level identifiers that may be logged, beside those of the idempotency key. */
  auditFields?: readonly string[];
  /** The largest message, in bytes, inclusive. Default: 262,144. At most 16 MiB. */
  maxBytes?: number;
  /** Other documents that `$ref` may name, by URI. Nothing is ever fetched. */
  refs?: { readonly [uri: string]: Schema };
  /** Whether `format` is checked. Default: `ignore` with zod, ArkType or Valibot, else `assert`. */
  formats?: 'assert' | 'ignore';
  /** `reject-on-publish` refuses to publish top-level fields that the schema does not declare. */
  unknownFields?: 'schema' | 'reject-on-publish';
}

type Versions = { readonly [version: number]: Schema };

export interface ContractDefinition extends ContractOptions {
  name: string;
  /** The schema of each version. It sees the whole message, the version field included. */
  versions?: Versions;
  /** In place of `versions`, for messages that have no version field. */
  schema?: Schema;
}

/** A contract as plain JSON: what `JSON.stringify` writes, and `defineContract` takes back. */
export interface ContractFile extends ContractOptions {
  name: string;
  versions?: { [version: number]: JsonSchema };
  schema?: JsonSchema;
  refs?: { [uri: string]: JsonSchema };
}

/** What producers and consumers of one kind of message agree on. */
export interface Contract<Message = unknown, VersionField extends string = string> {
  readonly name: string;
  /** Each version's schema as plain JSON Schema. Empty for a contract with `schema`. */
  readonly versions: { readonly [version: number]: JsonSchema };
  readonly schema: JsonSchema | undefined;
  readonly versionField: string;
  readonly defaultVersion: number | undefined;
  readonly publishVersions: readonly number[];
  readonly idempotencyKey: readonly string[] | undefined;
  readonly subject: string | undefined;
  readonly auditFields: readonly string[];
  readonly maxBytes: number;
  /** Rules that were written in the schemas and will not be enforced. */
  readonly warnings: readonly string[];
  /** Derives a contract. `versions` are merged; any other setting is replaced. */
  readonly with: DeriveContract;
  toJSON(): ContractFile;
  /** Carries the types. It does not exist at run time. */
  readonly '~types'?: { message: Message; versionField: VersionField };
}

/** The type of a contract's messages: the union of its versions. */
export type MessageOf<C extends Contract> = NonNullable<C['~types']>['message'];

type VersionFieldOf<C extends Contract> = NonNullable<C['~types']>['versionField'];

/** The parts of a definition from which the type of its messages follows. */
interface Inferred<V, S, Field, Default> {
  versions?: V;
  schema?: S;
  versionField?: Field;
  defaultVersion?: Default;
}
type Settings = Omit<ContractOptions, 'versionField' | 'defaultVersion'>;

export interface DefineContract {
  /** Defines a contract, and infers the type of its messages from its schemas. */
  <
    const V extends Versions,
    const S extends Schema,
    Field extends string = 'schema_version',
    Default extends number = never,
  >(
    definition: { name: string } & Settings & Inferred<V, S, Field, Default>,
  ): Contract<Versions extends V ? Accepted<S> : Versioned<V, Field, Default>, NoInfer<Field>>;
  /** Defines a contract whose message type is stated by hand. */
  <Message>(definition: ContractDefinition): Contract<Message>;
}

// It reads the message type from `this`, not from a type parameter of Contract. That keeps
// Contract plainly covariant, so that every contract is assignable to `Contract`.
interface DeriveContract {
  <
    Base extends Contract,
    const V extends Versions,
    const S extends Schema,
    Field extends string = VersionFieldOf<Base>,
    Default extends number = DefaultVersion<MessageOf<Base>, Field>,
  >(
    this: Base,
    changes: { name?: string } & Settings & Inferred<V, S, Field, Default>,
  ): Contract<Derived<MessageOf<Base>, V, S, Field, Default>, NoInfer<Field>>;
  <Message>(changes: Partial<ContractDefinition>): Contract<Message>;
}

type Derived<Message, V, S, Field extends string, Default> = Versions extends V
  ? Schema extends S
    ? Message
    : Accepted<S>
  : Untouched<Message, Field, VersionNumber<keyof V>> | Versioned<V, Field, Default>;

type Untouched<Message, Field, Replaced> = Message extends unknown
  ? Field extends keyof Message
    ? NonNullable<Message[Field]> extends Replaced
      ? never
      : Message
    : Message
  : never;

type DefaultVersion<Message, Field> = Message extends unknown
  ? undefined extends Message[Field & keyof Message]
    ? Extract<Message[Field & keyof Message], number>
    : never
  : never;

type Versioned<V, Field extends string, Default> = {
  [Key in keyof V]: Tagged<Accepted<V[Key]>, Field, VersionNumber<Key>, Default>;
}[keyof V];

type VersionNumber<Key> = Key extends `${infer Version extends number}` ? Version : Key;

/** Adds the version field, so that the union narrows on it even where a schema leaves it out. */
type Tagged<Message, Field extends string, Version, Default> = unknown extends Message
  ? unknown
  : string extends Field
    ? Message
    : Flatten<
        Message & (Version extends Default ? { [_ in Field]?: Version } : { [_ in Field]: Version })
      >;
