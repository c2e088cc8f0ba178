import { type Node } from '../plain-schema.js';
/** On a library's object: whether decode keeps or strips other fields. Encode refuses them. */
export declare const UNDECLARED = "x-queue-contract-undeclared";
export declare const NEVER: Node;
export type Field = readonly [name: string, schema: Node, isRequired: boolean];
/** `others` is what the library does with other fields, or the schema by which it invites them. */
export declare function objectOf(fields: readonly Field[], others: 'strip' | 'keep' | false | Node): Node;
/** A library reads a key such as "1" as a number where it must. The wire has only strings. */
export declare function recordOf(key: Node, value: Node): Node;
export declare function tupleOf(items: readonly Node[], minItems: number, rest: Node | false): Node;
export declare function unionOf(branches: readonly Node[]): Node;
export declare function orNull(schema: Node): Node;
/** A value that no message can hold, such as undefined or NaN, is left out. */
export declare function constantsOf(all: readonly unknown[]): Node;
/** A numeric TypeScript enum also maps each number back to its name. */
export declare function enumValues(members: Record<string, unknown>): unknown[];
/** Adds keywords. Of two bounds the tighter one stays, and of two patterns both do. */
export declare function constrain(schema: Node, keywords: Node): Node;
/** Only what checks nothing is taken, whatever else the user has hung on a schema. */
export declare function annotate(schema: Node, notes: Record<string, unknown> | undefined): Node;
/**
 * A default that a function makes anew, such as an id or the time, would change the contract file
 * on each run. Libraries do not say which those are, so it is made twice.
 */
export declare function withDefault(schema: Node, given: unknown): Node;
