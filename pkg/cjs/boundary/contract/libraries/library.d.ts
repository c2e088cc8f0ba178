import { type LostRule, type Node } from '../plain-schema.js';
export declare const TARGET = "draft-2020-12";
export type Path = (string | number)[];
interface Issue {
    path?: readonly (PropertyKey | {
        key: PropertyKey;
    })[];
}
export interface StandardSchema {
    '~standard': {
        vendor: string;
        validate(value: unknown): {
            value?: unknown;
            issues?: readonly Issue[];
        };
        jsonSchema?: {
            input(options: {
                target: string;
                libraryOptions?: object;
            }): unknown;
        };
    };
}
/** One schema's export. */
export interface Export {
    input(libraryOptions?: object): Node;
    /** Whether the library will run too. The export may then leave out anything, but refuse no more. */
    readonly parse: boolean;
    readonly lost: LostRule[];
}
/** Throws only if the schema is asynchronous. */
export type Parser = (value: unknown) => {
    value: unknown;
    paths?: undefined;
} | {
    paths: Path[];
    cause: unknown;
};
export declare const ASYNCHRONOUS = "With parse: true, a schema must not be asynchronous.";
export declare function standardParser({ '~standard': standard }: StandardSchema): Parser;
export declare function pathsOf(issues: readonly Issue[]): Path[];
/**
 * Takes out the checks that the library applies to another value than was sent, such as a trimmed
 * one. False for more than a scalar, since keys and dates are found by its structure.
 */
export declare function loosen(schema: Node, keep: 'type' | 'nothing'): boolean;
export declare function mark(schema: Node, what: string, effect?: LostRule['effect']): Node;
export declare function fault(what: string): Node;
/** Throws for the first fault. */
export declare function takeMarks(root: Node): LostRule[];
/** For a type that only the library can check. `canBeSent` is false for a Map, say. */
export declare function unexportable(what: string, canBeSent: boolean, { parse }: Export): Node;
export {};
