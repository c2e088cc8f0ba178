import { Contract, ContractFile, Schema, Widened, Accepted, Parsed } from './contract-types.js';

/** A payload for each type of job. */
type ByType = {
    readonly [type: string]: unknown;
};
/** The argument of `defineCatalog`. */
interface CatalogDefinition {
    /** The catalog's name, which appears in errors. It is required. */
    name: string;
    /** For each type of job: a schema, a contract, or what `defineContract` takes. */
    contracts: {
        readonly [type: string]: Schema;
    };
}
/** A catalog as plain JSON: what `JSON.stringify` writes, and `defineCatalog` takes back. */
interface CatalogFile {
    /** The catalog's name. */
    name: string;
    /** The contract file of each job type. */
    contracts: {
        [type: string]: ContractFile;
    };
}
/**
 * A set of contracts, one for each of a service's job types. `Messages` maps each type to what its
 * handler receives, and `Inputs` maps each type to what a producer takes.
 */
interface Catalog<Messages = ByType, Inputs = Messages> {
    /** The catalog's name, which appears in errors. */
    readonly name: string;
    /** The names of the job types. */
    readonly types: readonly (keyof Messages & string)[];
    /** The contract of each job type. A contract is compiled when it is first read. */
    readonly contracts: {
        readonly [Type in keyof Messages]: Contract<Messages[Type], string, Inputs[Type & keyof Inputs]>;
    };
    /**
     * Returns the contract of a job type. For a type that the catalog lacks, it returns a contract
     * that refuses every message as `UNKNOWN_TYPE`.
     */
    contractFor<Type extends keyof Messages>(type: Type): Contract<Messages[Type], string, Inputs[Type & keyof Inputs]>;
    /** Returns the contract of a type that is known only at run time. See the first overload. */
    contractFor(type: string | undefined): Contract<Messages[keyof Messages], string, unknown>;
    /**
     * Returns the catalog as plain JSON. This compiles every contract, and throws if one is invalid.
     */
    toJSON(): CatalogFile;
    /** Carries the message types for TypeScript. It does not exist at run time. */
    readonly '~types'?: {
        messages: Messages;
        inputs: Inputs;
    };
}
/**
 * The type of an option that takes a catalog. It omits `contracts`, so that the compiler need not
 * compare the contracts one by one.
 */
interface AnyCatalog<Messages = unknown, Inputs = unknown> {
    readonly name: string;
    readonly types: readonly string[];
    readonly '~types'?: {
        messages: Messages;
        inputs: Inputs;
    };
}
/** Maps each job type of a catalog to the message that its handler receives. */
type MessagesOf<C extends AnyCatalog> = NonNullable<C['~types']>['messages'];
/** Maps each job type of a catalog to the value that a producer takes. */
type InputsOf<C extends AnyCatalog> = NonNullable<C['~types']>['inputs'];
/** Turns a union of `{ name, data }` into a map of job types to payloads. */
type PayloadsByName<Jobs extends {
    name: string;
}> = {
    [Job in Jobs as Job['name']]: 'data' extends keyof Job ? Job['data'] : undefined;
};
type SchemaIn<Entry> = Entry extends {
    '~standard': unknown;
} ? Entry : Entry extends {
    schema: infer Inner;
} ? Inner : Entry;
type AcceptedIn<Entry> = Entry extends {
    bigIntegers: true;
} ? Widened<Accepted<SchemaIn<Entry>>, true, SchemaIn<Entry>> : Accepted<SchemaIn<Entry>>;
type MessageIn<Entry> = Entry extends Contract ? NonNullable<Entry['~types']>['message'] : Entry extends {
    parse: false;
} ? AcceptedIn<Entry> : Parsed<SchemaIn<Entry>, AcceptedIn<Entry>>;
/** JSON has no `undefined`, whatever a schema library accepts. */
type InputIn<Entry> = Exclude<Entry extends Contract ? NonNullable<Entry['~types']>['input'] : AcceptedIn<Entry>, void>;
/** The types that the caller gave as type arguments, or else the inferred types. */
type Either<Stated, Inferred> = [Stated] extends [never] ? Inferred : Stated;
type DefineCatalog = <Messages = never, Inputs = Messages, const Entries extends {
    readonly [type: string]: Schema;
} = {
    readonly [Type in keyof Messages & string]: Schema;
}>(definition: {
    /** The catalog's name, which appears in errors. It is required. */
    name: string;
    /** For each type of job: a schema, a contract, or what `defineContract` takes. */
    contracts: Entries;
}) => NoInfer<Catalog<Either<Messages, {
    -readonly [Type in keyof Entries]: MessageIn<Entries[Type]>;
}>, Either<Inputs, {
    -readonly [Type in keyof Entries]: InputIn<Entries[Type]>;
}>>>;

export type { AnyCatalog, Catalog, CatalogDefinition, CatalogFile, DefineCatalog, InputsOf, MessagesOf, PayloadsByName };
