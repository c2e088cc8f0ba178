/** A JSON Schema as plain data. Only the keywords needed to extend an object's schema are typed. */
interface JsonSchema {
    type?: string | readonly string[];
    properties?: {
        [name: string]: JsonSchema | boolean;
    };
    required?: readonly string[];
    [keyword: string]: unknown;
}
/** JSON Schema (TypeBox included), or any Standard Schema. */
type Schema = object | boolean;
/** The type of the values that a schema accepts, or `unknown` if it cannot be inferred. */
type Accepted<S> = IsAny<S> extends true ? unknown : S extends {
    '~standard': {
        types?: {
            input: infer Input;
        } | undefined;
    };
} ? Input : S extends {
    _input: infer Input;
    _def: object;
} ? Input : S extends {
    static: unknown;
    params: unknown[];
} ? (S & {
    params: [];
})['static'] : FromJsonSchema<S, S>;
/** The type that a library's parse returns, or `Otherwise` for a schema without a parser. */
type Parsed<S, Otherwise> = IsAny<S> extends true ? unknown : S extends {
    '~standard': {
        types?: {
            output: infer Output;
        } | undefined;
    };
} ? Output : S extends {
    _output: infer Output;
    _def: object;
} ? Output : Otherwise;
type IsAny<T> = 0 extends 1 & T ? true : false;
/** Merges an intersection into one object type, which editors show far more readably. */
type Flatten<T> = {
    [Key in keyof T]: T[Key];
} & {};
type FromJsonSchema<S, Root> = IsAny<S> extends true ? unknown : FromKeywords<S, Root>;
type FromKeywords<S, Root> = S extends false ? never : S extends {
    '~unsafe': infer Stated;
} ? Stated : S extends {
    'x-queue-contract-type': infer Name extends keyof Natives;
} ? Natives[Name] | Exclude<FromType<S, Root>, unknown extends FromType<S, Root> ? unknown : string> : S extends {
    '~kind': 'Cyclic';
    $ref: infer Name;
    $defs: infer Definitions;
} ? FromJsonSchema<Definitions[Name & keyof Definitions], S> : S extends {
    const: infer Value;
} ? Value : S extends {
    enum: readonly (infer Value)[];
} ? Value : FromType<S, Root> & FromReference<S, Root> & FromUnion<S, Root> & FromAllOf<S, Root>;
type FromReference<S, Root> = S extends {
    $ref: `#/$defs/${infer Name}` | `#/definitions/${infer Name}`;
} ? FromDefinition<Name, Root> : S extends {
    $ref: '#';
} ? FromJsonSchema<Root, Root> : S extends {
    '~kind': 'Ref';
    $ref: infer Name;
} ? FromDefinition<Name, Root> : unknown;
type FromDefinition<Name, Root> = Root extends {
    $defs: infer All;
} | {
    definitions: infer All;
} ? Name extends keyof All ? FromJsonSchema<All[Name], Root> : unknown : unknown;
type FromUnion<S, Root> = S extends {
    anyOf: readonly (infer Branch)[];
} | {
    oneOf: readonly (infer Branch)[];
} ? FromJsonSchema<Branch, Root> : unknown;
type FromAllOf<S, Root> = S extends {
    allOf: readonly [infer First, ...infer Rest];
} ? FromJsonSchema<First, Root> & FromAllOf<{
    allOf: Rest;
}, Root> : unknown;
type FromType<S, Root> = S extends {
    type: readonly (infer Name)[];
} ? FromTypeName<Name, S, Root> : S extends {
    type: infer Name;
} ? FromTypeName<Name, S, Root> : unknown;
type FromTypeName<Name, S, Root> = Name extends keyof Scalars ? Scalars[Name] : Name extends 'array' ? FromArray<S, Root> : Name extends 'object' ? FromObject<S, Root> : unknown;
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
type FromArray<S, Root> = S extends {
    '~kind': 'Tuple';
    items: infer Items;
} ? {
    [Index in keyof Items]: FromJsonSchema<Items[Index], Root>;
} : S extends {
    prefixItems: unknown;
} ? unknown[] : S extends {
    items: infer Item;
} ? FromJsonSchema<Item, Root>[] : unknown[];
type FromObject<S, Root> = S extends {
    properties: infer Properties;
} ? FromProperties<Properties, RequiredNames<S>, Root> & OtherProperties<S> : S extends {
    patternProperties: Record<string, infer Value>;
} ? {
    [name: string]: S extends {
        '~kind': 'Record';
    } ? FromJsonSchema<Value, Root> : unknown;
} : S extends {
    additionalProperties: infer Value;
} ? {
    [name: string]: FromJsonSchema<Value, Root>;
} : {
    [name: string]: unknown;
};
type FromProperties<Properties, Needed, Root> = Flatten<{
    [Name in keyof Properties & Needed]: FromJsonSchema<Properties[Name], Root>;
} & {
    [Name in Exclude<keyof Properties, Needed>]?: FromJsonSchema<Properties[Name], Root>;
}>;
type RequiredNames<S> = S extends {
    required: readonly (infer Name)[];
} ? string extends Name ? never : Name : never;
type OtherProperties<S> = S extends {
    additionalProperties: true | object;
} | {
    patternProperties: object;
} ? {
    [name: string]: unknown;
} : unknown;

/** One value for all versions, or one for each. */
type ByVersion<Value> = Value | {
    readonly [version: number]: Value;
};
/**
 * The settings of a contract, apart from its name, its schemas and its code. A field is named by a
 * top-level name or, with a leading slash, by a JSON Pointer.
 */
interface ContractOptions {
    /** What these messages are for. It is shown by `queue-contract docs`. Default: none. */
    description?: string;
    /** Who is responsible for these messages. It is shown by `queue-contract docs`. Default: none. */
    owner?: string;
    /**
     * The contract's earlier names. Jobs that were recorded under those names still count as this
     * contract's jobs. Default: none.
     */
    formerNames?: readonly string[];
    /** The field that holds a message's version. Default: `schema_version`. */
    versionField?: string;
    /**
     * The version to assume for a message that lacks the version field. By default, such a message is
     * refused.
     */
    defaultVersion?: number;
    /**
     * The versions that may be published. Encode refuses any other version, but consumers still
     * accept it. Default: all versions.
     */
    publishVersions?: readonly number[];
    /**
     * The fields that together identify a job. The schema must require them. Messages with equal
     * values in these fields are the same job, whatever their version. Default: none, so a message's
     * content does not identify its job.
     */
    idempotencyKey?: ByVersion<readonly string[]>;
    /**
     * The field that says whose data a message holds, such as a customer's id. Erasure finds a
     * person's records by this field. Default: none.
     */
    subject?: ByVersion<string>;
    /** Fields whose values may be logged, in addition to those of `idempotencyKey`. Default: none. */
    auditFields?: readonly string[];
    /**
     * Fields that may differ between copies of one job, such as a trace id. A copy of the same
     * version that differs in any other field is dead-lettered as `KEY_CONFLICT`. Default: none.
     */
    conflictIgnores?: readonly string[];
    /**
     * The size limit in bytes, inclusive. A larger message is refused as `MESSAGE_TOO_LARGE`.
     * Default: 262,144 (256 KiB). The highest allowed limit is 16 MiB.
     */
    maxBytes?: number;
    /** Other documents that `$ref` may name, by URI. Nothing is ever fetched. Default: none. */
    refs?: {
        readonly [uri: string]: Schema;
    };
    /**
     * Whether the `format` keyword is checked. `assert` checks it in every schema, and `ignore` in
     * none. Default: `auto`, which checks it in JSON Schema and lets a schema library check its own
     * formats.
     */
    formats?: 'auto' | 'assert' | 'ignore';
    /**
     * Which undeclared fields encode refuses. This option does not affect consumers.
     * - `auto` (the default) refuses them at any depth in a schema library's objects. In JSON Schema,
     *   it refuses only what the schema refuses.
     * - `schema` refuses only what the schema refuses.
     * - `reject-on-publish` is like `auto`, and also refuses them at the top level of any schema.
     * - `reject-on-publish-deep` also refuses them at any depth in JSON Schema, except in objects
     *   that declare no field or explicitly allow others.
     */
    unknownFields?: 'auto' | 'schema' | 'reject-on-publish' | 'reject-on-publish-deep';
    /**
     * With true, an integer beyond ±(2^53 − 1), of up to 39 digits, is decoded as a `bigint`, and a
     * `bigint` is encoded as a JSON number. Default: false, which refuses such an integer.
     */
    bigIntegers?: boolean;
    /**
     * With false, a misspelled keyword such as `requierd` only causes a warning. Default: true, which
     * makes `defineContract` throw.
     */
    strict?: boolean;
    /**
     * The versions that had an `upgrade`. It is written into a contract file, which cannot hold the
     * functions, so that `compat` can tell when an upgrade is dropped. You need not set it.
     */
    upgradedVersions?: readonly number[];
}
type Versions = {
    readonly [version: number]: Schema;
};
/**
 * The argument of `defineContract`. Only `name` and one of `versions` and `schema` are required.
 */
interface ContractDefinition extends ContractOptions {
    /**
     * The contract's name. It appears in errors and in job records. If you change it, list the old
     * name in `formerNames`.
     */
    name: string;
    /**
     * The schema of each version, by version number. A schema describes the whole message, including
     * the version field. Give either `versions` or `schema`.
     */
    versions?: Versions;
    /** The one schema of messages that have no version field. Give either `schema` or `versions`. */
    schema?: Schema;
    /**
     * With false, the schema library is never run, and only the rules that JSON Schema can express
     * are enforced. Default: true, which also applies the library's refinements, defaults and
     * transforms.
     */
    parse?: boolean;
    /**
     * Functions that turn a decoded message into the next version, keyed by the version that they
     * take. Upgrades chain, and decode returns the last version reached. Default: none.
     */
    upgrade?: {
        readonly [version: number]: Upgrade;
    } | undefined;
}
type Upgrade = {
    run(message: unknown): unknown;
}['run'];
/** A contract as plain JSON: what `JSON.stringify` writes, and `defineContract` takes back. */
interface ContractFile extends ContractOptions {
    /** The contract's name. */
    name: string;
    /** The JSON Schema of each version. A file has either `versions` or `schema`. */
    versions?: {
        [version: number]: JsonSchema;
    };
    /** The JSON Schema of messages that have no version field. */
    schema?: JsonSchema;
    /** Other documents that `$ref` may name, by URI. */
    refs?: {
        [uri: string]: JsonSchema;
    };
}
/**
 * What the producers and consumers of one kind of message agree on. Create one with
 * `defineContract`. Decode returns a `Message`, and encode takes an `Input`. The two types differ
 * if a schema library transforms its input, or if the contract has upgrades.
 */
interface Contract<Message = unknown, VersionField extends string = string, Input = Message, Upgrades extends boolean = boolean, Parses extends boolean = boolean> {
    /** The contract's name, which appears in errors and in job records. */
    readonly name: string;
    /** The contract's earlier names. */
    readonly formerNames: readonly string[];
    /** Each version's schema as plain JSON Schema. Empty for a contract with `schema`. */
    readonly versions: {
        readonly [version: number]: JsonSchema;
    };
    /** The schema as plain JSON Schema. Undefined for a contract with `versions`. */
    readonly schema: JsonSchema | undefined;
    /** The field that holds a message's version. */
    readonly versionField: string;
    /** The version that is assumed for a message without the version field, if there is one. */
    readonly defaultVersion: number | undefined;
    /** The versions that may be published. */
    readonly publishVersions: readonly number[];
    /** The fields that identify a job. If they differ by version, these are the last version's. */
    readonly idempotencyKey: readonly string[] | undefined;
    /**
     * The field that says whose data a message holds. If it differs by version, this is the last
     * version's.
     */
    readonly subject: string | undefined;
    /** Fields whose values may be logged, in addition to those of `idempotencyKey`. */
    readonly auditFields: readonly string[];
    /** The size limit of a message in bytes, inclusive. */
    readonly maxBytes: number;
    /** Rules that were written in the schemas and will not be enforced. */
    readonly warnings: readonly string[];
    /**
     * Derives a new contract. `versions` and `upgrade` are merged, and other settings are replaced.
     */
    readonly with: DeriveContract;
    /** Returns the contract file: the contract as plain JSON, without any of its code. */
    toJSON(): ContractFile;
    /** Carries the message types for TypeScript. It does not exist at run time. */
    readonly '~types'?: {
        message: Message;
        versionField: VersionField;
        input: Input;
        upgrades: Upgrades;
        parses: Parses;
    };
}
/** The type that decode returns: the union of the versions, after `parse` and `upgrade`. */
type MessageOf<C extends Contract> = NonNullable<C['~types']>['message'];
/** The type that encode takes. */
type InputOf<C extends Contract> = NonNullable<C['~types']>['input'];
type VersionFieldOf<C extends Contract> = NonNullable<C['~types']>['versionField'];
type UpgradesOf<C extends Contract> = NonNullable<C['~types']>['upgrades'];
type ParsesOf<C extends Contract> = NonNullable<C['~types']>['parses'];
/** The parts of a definition from which the type of its messages follows. */
interface Inferred<V, S, Field, Default> {
    /**
     * The schema of each version, by version number. A schema describes the whole message, including
     * the version field. Give either `versions` or `schema`.
     */
    versions?: V;
    /** The one schema of messages that have no version field. Give either `schema` or `versions`. */
    schema?: S;
    /** The field that holds a message's version. Default: `schema_version`. */
    versionField?: Field;
    /**
     * The version to assume for a message that lacks the version field. By default, such a message is
     * refused.
     */
    defaultVersion?: Default;
}
type ContractSettings = Omit<ContractOptions, 'versionField' | 'defaultVersion'>;
interface DefineContract {
    /** Defines a contract, and infers the type of its messages from its schemas. */
    <const V extends Versions, const S extends Schema, Field extends string = 'schema_version', Default extends number = never, Parse extends boolean = true, Upgraded extends number | string = never, Big extends boolean = false>(definition: {
        /**
         * The contract's name. It appears in errors and in job records. If you change it, list the
         * old name in `formerNames`.
         */
        name: string;
        /**
         * With false, the schema library is never run, and only the rules that JSON Schema can
         * express are enforced. Default: true, which also applies the library's refinements, defaults
         * and transforms.
         */
        parse?: Parse;
        /**
         * With true, an integer beyond ±(2^53 − 1), of up to 39 digits, is decoded as a `bigint`, and
         * a `bigint` is encoded as a JSON number. Default: false, which refuses such an integer.
         */
        bigIntegers?: Big;
    } & ContractSettings & Inferred<V, S, Field, Default> & {
        /**
         * Functions that turn a decoded message into the next version, keyed by the version that
         * they take. Upgrades chain, and decode returns the last version reached. Default: none.
         */
        upgrade?: {
            [From in Upgraded]: NoInfer<UpgradeFrom<VersionNumber<From>, Decoded<V, Field, Default, Parse>>>;
        } | undefined;
    }): Contract<Versions extends V ? Widened<OutputOfSchema<S, Parse>, Big, S> : Widened<LastReached<Decoded<V, Field, Default, Parse>, Upgraded>, Big, V[keyof V]>, NoInfer<Field>, Versions extends V ? Widened<Accepted<S>, Big, S> : Widened<Versioned<V, Field, Default, false>, Big, V[keyof V]>, [
        Upgraded
    ] extends [never] ? false : true, NoInfer<Parse>>;
    /** Defines a contract from an imported JSON file, whose settings TypeScript types as any string. */
    <Message = unknown, Text extends string = string>(file: Omit<ContractDefinition, 'formats' | 'unknownFields' | 'parse' | 'upgrade'> & {
        formats?: Text;
        unknownFields?: Text;
        upgrade?: undefined;
    } & (string extends Text ? unknown : never)): Contract<Message>;
    /** Defines a contract whose types are stated by hand. */
    <Message, Input = Message>(definition: ContractDefinition & (unknown extends Message ? {
        upgrade?: undefined;
    } : unknown)): Contract<Message, string, Input>;
}
interface DeriveContract {
    <Base extends Contract, const V extends Versions, const S extends Schema, Field extends string = VersionFieldOf<Base>, Default extends number = DefaultVersion<InputOf<Base>, Field>>(this: Base, changes: {
        name?: string;
        parse?: undefined;
        upgrade?: undefined;
    } & ContractSettings & Inferred<V, S, Field, Default>): Contract<[
        UpgradesOf<Base>
    ] extends [true] ? [Versions, Schema] extends [V, S] ? MessageOf<Base> : unknown : Derived<MessageOf<Base>, V, S, Field, Default, ParsesOf<Base>>, NoInfer<Field>, Derived<InputOf<Base>, V, S, Field, Default, false>, UpgradesOf<Base>, ParsesOf<Base>>;
    <Message, Input = Message>(changes: Partial<ContractDefinition>): Contract<Message, string, Input>;
}
type OutputOfSchema<S, Parse> = [Parse] extends [false] ? Accepted<S> : Parsed<S, Accepted<S>>;
/** With `bigIntegers`, a JSON Schema's number may be a bigint. A library's types are unchanged. */
type Widened<Message, Big, S> = [Big] extends [false] ? Message : S extends {
    '~standard': unknown;
} ? Message : WithBigIntegers<Message>;
type WithBigIntegers<Value> = number extends Value ? Value | bigint : Value extends Date ? Value : {
    [Key in keyof Value]: WithBigIntegers<Value[Key]>;
};
/** Each version's message before any upgrade, by its number. */
type Decoded<V, Field extends string, Default, Parse> = {
    [Key in keyof V as VersionNumber<Key>]: Tagged<OutputOfSchema<V[Key], Parse>, Field, VersionNumber<Key>, Default>;
};
type LastReached<Messages, Upgraded> = Messages[Exclude<keyof Messages, VersionNumber<Upgraded>>];
type UpgradeFrom<From, Messages> = number extends keyof Messages ? Upgrade : (message: Messages[From & keyof Messages]) => Messages[Next<From, keyof Messages> & keyof Messages];
/** The lowest of `All` that is above `Version`. */
type Next<Version, All> = Exclude<Above<Version, All>, Above<Above<Version, All>, All>>;
/** The numbers in `All` that are greater than at least one number in `Some`. */
type Above<Some, All> = Some extends number ? All extends number ? IsBelow<`${Some}`, `${All}`> extends true ? All : never : never : never;
/**
 * Compares two numbers by their digits. The shorter number is the lower one. If their lengths are
 * equal, the first digit that differs decides.
 */
type IsBelow<A, B, Decided = undefined> = B extends `${infer Other}${infer OtherRest}` ? A extends `${infer First}${infer Rest}` ? IsBelow<Rest, OtherRest, Decided extends boolean ? Decided : IsLowerDigit<First, Other>> : true : A extends '' ? Decided : false;
type IsLowerDigit<A extends string, B extends string> = A extends B ? undefined : '0123456789' extends `${string}${A}${infer Later}` ? Later extends `${string}${B}${string}` ? true : false : never;
type Derived<Message, V, S, Field extends string, Default, Parse> = Versions extends V ? Schema extends S ? Message : OutputOfSchema<S, Parse> : Untouched<Message, Field, VersionNumber<keyof V>> | Versioned<V, Field, Default, Parse>;
type Untouched<Message, Field, Replaced> = Message extends unknown ? Field extends keyof Message ? NonNullable<Message[Field]> extends Replaced ? never : Message : Message : never;
type DefaultVersion<Message, Field> = Message extends unknown ? undefined extends Message[Field & keyof Message] ? Extract<Message[Field & keyof Message], number> : never : never;
type Versioned<V, Field extends string, Default, Parse> = {
    [Key in keyof V]: Tagged<OutputOfSchema<V[Key], Parse>, Field, VersionNumber<Key>, Default>;
}[keyof V];
type VersionNumber<Key> = Key extends `${infer Version extends number}` ? Version : Key;
/** Adds the version field, so that the union narrows on it even where a schema leaves it out. */
type Tagged<Message, Field extends string, Version, Default> = unknown extends Message ? unknown : string extends Field ? Message : Message extends string | number | bigint | boolean | null | undefined | Date | unknown[] ? Message : Flatten<Message & AtField<Field, Version, Version extends Default ? true : false>>;
/** An object that has `Value` at `Field`, which is a field's name or a JSON Pointer. */
type AtField<Field extends string, Value, IsOptional> = Field extends `/${infer First}/${infer Rest}` ? WithMember<First, AtField<`/${Rest}`, Value, IsOptional>, IsOptional> : WithMember<Field extends `/${infer Name}` ? Name : Field, Value, IsOptional>;
type WithMember<Name extends string, Value, IsOptional> = IsOptional extends true ? {
    [_ in Name]?: Value;
} : {
    [_ in Name]: Value;
};

export type { Accepted, Contract, ContractDefinition, ContractFile, DefineContract, InputOf, JsonSchema, MessageOf, Parsed, Schema, Widened };
