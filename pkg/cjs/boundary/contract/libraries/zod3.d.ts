import { type Node } from '../plain-schema.js';
import type { Exporter } from './exporter.js';
export interface Zod3 {
    _def: Definition;
}
type Inner = ('innerType' | 'schema' | 'type' | 'in' | 'out' | 'left' | 'right') | ('catchall' | 'keyType' | 'valueType');
type Length = 'minLength' | 'maxLength' | 'exactLength';
interface Definition extends Record<Inner, Zod3>, Partial<Record<Length, {
    value: number;
}>> {
    typeName: string;
    description?: string;
    coerce?: boolean;
    checks?: Zod3Check[];
    effect: {
        type: string;
        transform?: unknown;
        refinement?: unknown;
    };
    value?: unknown;
    values: Record<string, unknown>;
    unknownKeys?: string;
    shape(): Record<string, Zod3>;
    getter(): Zod3;
    defaultValue(): unknown;
    options: Zod3[];
    items: Zod3[];
    rest: Zod3 | null;
}
interface Zod3Check {
    kind: string;
    value: never;
    inclusive?: boolean;
    regex: RegExp;
    position?: number;
    message?: string;
}
export declare function isZod3(value: unknown): value is Zod3;
export declare function readZod3(source: Zod3, exporter: Exporter<Zod3>): Node;
export {};
