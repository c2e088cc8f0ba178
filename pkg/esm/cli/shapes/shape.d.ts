export type Scalar = 'string' | 'number' | 'integer' | 'boolean' | 'null' | 'date' | 'bigint';
export interface Field {
    name: string;
    isRequired: boolean;
    shape: Shape;
}
export interface ObjectForm {
    kind: 'object';
    fields: Field[];
    /** What the schema invites beside its fields: under keys that match a pattern, or under any. */
    others: {
        pattern?: string;
        shape: Shape;
    }[];
    isClosed: boolean;
}
export interface ArrayForm {
    kind: 'array';
    /** A tuple's items, of which the first `minItems` must be there. */
    prefix: Shape[];
    minItems: number;
    rest: Shape;
}
export type Form = {
    kind: 'any' | 'never';
} | {
    kind: 'scalar';
    type: Scalar;
} | {
    kind: 'literals';
    values: unknown[];
} | ObjectForm | ArrayForm | {
    kind: 'union';
    parts: Shape[];
} | {
    kind: 'intersection';
    parts: Shape[];
} | {
    kind: 'reference';
    target: Definition;
};
/** What is said about a value beside its form. */
export interface Notes {
    description?: string;
    isDeprecated?: boolean;
    /** Keywords such as `maxLength`, with their values. */
    rules?: Record<string, unknown>;
}
export type Shape = Form & Notes;
/** A shape with a name, which references lead to. */
export interface Definition {
    name: string;
    shape: Shape;
}
export declare const ANY: Shape;
export declare function unionOf(given: Shape[]): Shape;
export declare function intersectionOf(given: Shape[]): Shape;
/** The shapes directly inside one. It does not follow a reference. */
export declare function partsOf(shape: Shape): Shape[];
export type Reference = Extract<Shape, {
    kind: 'reference';
}>;
export declare function referencesIn(shape: Shape): Reference[];
/** Each once, and the given ones first. */
export declare function reachableFrom(definitions: Definition[]): Definition[];
