import type { Accepted, Flatten, JsonSchema, Parsed, Schema } from './schema-types.js';

export type { JsonSchema };

/** One value for all versions, or one for each. */
export type ByVersion<Value> = Value | { readonly [version: number]: Value };

/**
 * The settings of a contract, apart from its name, its schemas and its code. A field is named by a
 * top-level name or, with a leading slash, by a JSON Pointer.
 */
interface ContractOptions {
  /** What these messages are for, and who answers for them. `queue-contract docs` shows both. */
  description?: string;
  owner?: string;
  /** The names that it had before. Jobs that were recorded under them stay its own. */
  formerNames?: readonly string[];
  /** The field that holds a message's version. Default: `schema_version`. */
  versionField?: string;
  /** The version of a message without that field. Default: such a message is refused. */
  defaultVersion?: number;
  /** The versions that may be published; the others are only consumed. Default: all. */
  publishVersions?: readonly number[];
  /** Required fields that together identify a job. Equal values are one job, in any version. */
  idempotencyKey?: ByVersion<readonly string[]>;
  /** The field that says whose data this is, for erasure. */
  subject?: ByVersion<string>;
  /** Identifiers that may be logged, beside those of the idempotency key. */
  auditFields?: readonly string[];
  /** Fields that may differ between copies of one job, such as a trace id. */
  conflictIgnores?: readonly string[];
  /** The largest message, in bytes, inclusive. Default: 262,144. At most 16 MiB. */
  maxBytes?: number;
  /** Other documents that `$ref` may name, by URI. Nothing is ever fetched. */
  refs?: { readonly [uri: string]: Schema };
  /**
   * Whether `format` is checked. Default: `auto`, which checks it in JSON Schema, and leaves it to
   * the library in a library's schema.
   */
  formats?: 'auto' | 'assert' | 'ignore';
  /**
   * Which fields encode refuses because the schema does not declare them. Default: `auto`, which
   * refuses them at any depth in a library's objects, and lets JSON Schema decide for itself.
   * `schema` refuses only what the schema does. The other two also close JSON Schema's objects: at
   * the top level, or at any depth. Consumers accept such fields under every setting.
   */
  unknownFields?: 'auto' | 'schema' | 'reject-on-publish' | 'reject-on-publish-deep';
  /**
   * Default: false, and an integer beyond ±(2^53 − 1) is refused. With true, one of up to 39 digits is
   * decoded as a `bigint`, and a `bigint` is encoded as a number's digits.
   */
  bigIntegers?: boolean;
  /** Default: true, and a misspelled keyword such as `requierd` throws. With false it only warns. */
  strict?: boolean;
  /** In a contract file: the versions that had an `upgrade`, so that `compat` misses none. */
  upgradedVersions?: readonly number[];
}

type Versions = { readonly [version: number]: Schema };

export interface ContractDefinition extends ContractOptions {
  name: string;
  /** The schema of each version. It sees the whole message, the version field included. */
  versions?: Versions;
  /** In place of `versions`, for messages that have no version field. */
  schema?: Schema;
  /**
   * Default: true, and a library's schema means all that the library says, with its refinements,
   * defaults and transforms. With false, only what JSON Schema can say is enforced.
   */
  parse?: boolean;
  /** Turns a decoded message of each of these versions into one of the next. */
  upgrade?: { readonly [version: number]: Upgrade } | undefined;
}

// A method's parameter is compared both ways, so a function of any message will do.
type Upgrade = { run(message: unknown): unknown }['run'];

/** A contract as plain JSON: what `JSON.stringify` writes, and `defineContract` takes back. */
export interface ContractFile extends ContractOptions {
  name: string;
  versions?: { [version: number]: JsonSchema };
  schema?: JsonSchema;
  refs?: { [uri: string]: JsonSchema };
}

/**
 * What producers and consumers of one kind of message agree on. Decode returns a `Message`, and
 * encode takes an `Input`. They differ where a schema library's output differs from its input, and
 * where the contract `Upgrades`.
 */
export interface Contract<
  Message = unknown,
  VersionField extends string = string,
  Input = Message,
  Upgrades extends boolean = boolean,
  Parses extends boolean = boolean,
> {
  readonly name: string;
  readonly formerNames: readonly string[];
  /** Each version's schema as plain JSON Schema. Empty for a contract with `schema`. */
  readonly versions: { readonly [version: number]: JsonSchema };
  readonly schema: JsonSchema | undefined;
  readonly versionField: string;
  readonly defaultVersion: number | undefined;
  readonly publishVersions: readonly number[];
  /** These two are the last version's, if they were given for each. */
  readonly idempotencyKey: readonly string[] | undefined;
  readonly subject: string | undefined;
  readonly auditFields: readonly string[];
  readonly maxBytes: number;
  /** Rules that were written in the schemas and will not be enforced. */
  readonly warnings: readonly string[];
  /** Derives a contract. `versions` and `upgrade` are merged; any other setting is replaced. */
  readonly with: DeriveContract;
  toJSON(): ContractFile;
  /** Carries the types. It does not exist at run time. */
  readonly '~types'?: {
    message: Message;
    versionField: VersionField;
    input: Input;
    upgrades: Upgrades;
    parses: Parses;
  };
}

/** The type that decode returns: the union of the versions, after `parse` and `upgrade`. */
export type MessageOf<C extends Contract> = NonNullable<C['~types']>['message'];

/** The type that encode takes. */
export type InputOf<C extends Contract> = NonNullable<C['~types']>['input'];

type VersionFieldOf<C extends Contract> = NonNullable<C['~types']>['versionField'];

type UpgradesOf<C extends Contract> = NonNullable<C['~types']>['upgrades'];
type ParsesOf<C extends Contract> = NonNullable<C['~types']>['parses'];

/** The parts of a definition from which the type of its messages follows. */
interface Inferred<V, S, Field, Default> {
  versions?: V;
  schema?: S;
  versionField?: Field;
  defaultVersion?: Default;
}
type ContractSettings = Omit<ContractOptions, 'versionField' | 'defaultVersion'>;

export interface DefineContract {
  /** Defines a contract, and infers the type of its messages from its schemas. */
  <
    const V extends Versions,
    const S extends Schema,
    Field extends string = 'schema_version',
    Default extends number = never,
    Parse extends boolean = true,
    Upgraded extends number | string = never,
    Big extends boolean = false,
  >(
    definition: { name: string; parse?: Parse; bigIntegers?: Big } & ContractSettings &
      Inferred<V, S, Field, Default> & {
        upgrade?:
          | {
              [From in Upgraded]: NoInfer<
                UpgradeFrom<VersionNumber<From>, Decoded<V, Field, Default, Parse>>
              >;
            }
          | undefined;
      },
  ): Contract<
    Versions extends V
      ? Widened<OutputOfSchema<S, Parse>, Big, S>
      : Widened<LastReached<Decoded<V, Field, Default, Parse>, Upgraded>, Big, V[keyof V]>,
    NoInfer<Field>,
    Versions extends V
      ? Widened<Accepted<S>, Big, S>
      : Widened<Versioned<V, Field, Default, false>, Big, V[keyof V]>,
    [Upgraded] extends [never] ? false : true,
    NoInfer<Parse>
  >;
  /** Defines a contract from an imported JSON file, whose settings TypeScript types as any string. */
  <Message = unknown, Text extends string = string>(
    file: Omit<ContractDefinition, 'formats' | 'unknownFields' | 'parse' | 'upgrade'> & {
      formats?: Text;
      unknownFields?: Text;
      upgrade?: undefined;
    } & (string extends Text ? unknown : never),
  ): Contract<Message>;
  /** Defines a contract whose types are stated by hand. */
  <Message, Input = Message>(
    definition: ContractDefinition & (unknown extends Message ? { upgrade?: undefined } : unknown),
  ): Contract<Message, string, Input>;
}

// It reads the message type from `this`, not from a type parameter of Contract. That keeps
// Contract plainly covariant, so that every contract is assignable to `Contract`.
interface DeriveContract {
  <
    Base extends Contract,
    const V extends Versions,
    const S extends Schema,
    Field extends string = VersionFieldOf<Base>,
    Default extends number = DefaultVersion<InputOf<Base>, Field>,
  >(
    this: Base,
    changes: { name?: string; parse?: undefined; upgrade?: undefined } & ContractSettings &
      Inferred<V, S, Field, Default>,
  ): Contract<
    // What an upgrade makes of another schema does not follow from the types at hand.
    [UpgradesOf<Base>] extends [true]
      ? [Versions, Schema] extends [V, S]
        ? MessageOf<Base>
        : unknown
      : Derived<MessageOf<Base>, V, S, Field, Default, ParsesOf<Base>>,
    NoInfer<Field>,
    Derived<InputOf<Base>, V, S, Field, Default, false>,
    UpgradesOf<Base>,
    ParsesOf<Base>
  >;
  <Message, Input = Message>(
    changes: Partial<ContractDefinition>,
  ): Contract<Message, string, Input>;
}

type OutputOfSchema<S, Parse> = [Parse] extends [false] ? Accepted<S> : Parsed<S, Accepted<S>>;

/** Under `bigIntegers`, a JSON Schema's number may come as a bigint. A library's own types stand. */
type Widened<Message, Big, S> = [Big] extends [false]
  ? Message
  : S extends { '~standard': unknown }
    ? Message
    : WithBigIntegers<Message>;

type WithBigIntegers<Value> = number extends Value
  ? Value | bigint
  : Value extends Date
    ? Value
    : { [Key in keyof Value]: WithBigIntegers<Value[Key]> };

/** Each version's message before any upgrade, by its number. */
type Decoded<V, Field extends string, Default, Parse> = {
  [Key in keyof V as VersionNumber<Key>]: Tagged<
    OutputOfSchema<V[Key], Parse>,
    Field,
    VersionNumber<Key>,
    Default
  >;
};

type LastReached<Messages, Upgraded> = Messages[Exclude<keyof Messages, VersionNumber<Upgraded>>];

type UpgradeFrom<From, Messages> = number extends keyof Messages
  ? Upgrade
  : (
      message: Messages[From & keyof Messages],
    ) => Messages[Next<From, keyof Messages> & keyof Messages];

/** The lowest of `All` that is above `Version`. */
type Next<Version, All> = Exclude<Above<Version, All>, Above<Above<Version, All>, All>>;

/** Those of `All` that are above any of `Some`. */
type Above<Some, All> = Some extends number
  ? All extends number
    ? IsBelow<`${Some}`, `${All}`> extends true
      ? All
      : never
    : never
  : never;

/** The shorter number is lower. Between two of one length, the first digit that differs decides. */
type IsBelow<A, B, Decided = undefined> = B extends `${infer Other}${infer OtherRest}`
  ? A extends `${infer First}${infer Rest}`
    ? IsBelow<Rest, OtherRest, Decided extends boolean ? Decided : IsLowerDigit<First, Other>>
    : true
  : A extends ''
    ? Decided
    : false;

type IsLowerDigit<A extends string, B extends string> = A extends B
  ? undefined
  : '0123456789' extends `${string}${A}${infer Later}`
    ? Later extends `${string}${B}${string}`
      ? true
      : false
    : never;

type Derived<Message, V, S, Field extends string, Default, Parse> = Versions extends V
  ? Schema extends S
    ? Message
    : OutputOfSchema<S, Parse>
  : Untouched<Message, Field, VersionNumber<keyof V>> | Versioned<V, Field, Default, Parse>;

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

type Versioned<V, Field extends string, Default, Parse> = {
  [Key in keyof V]: Tagged<OutputOfSchema<V[Key], Parse>, Field, VersionNumber<Key>, Default>;
}[keyof V];

type VersionNumber<Key> = Key extends `${infer Version extends number}` ? Version : Key;

/** Adds the version field, so that the union narrows on it even where a schema leaves it out. */
type Tagged<Message, Field extends string, Version, Default> = unknown extends Message
  ? unknown
  : string extends Field
    ? Message
    : Message extends string | number | bigint | boolean | null | undefined | Date | unknown[]
      ? Message
      : Flatten<
          Message &
            (Version extends Default ? { [_ in Field]?: Version } : { [_ in Field]: Version })
        >;
