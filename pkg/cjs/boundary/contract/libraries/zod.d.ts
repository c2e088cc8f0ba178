import { type Node } from '../plain-schema.js';
import type { Exporter } from './exporter.js';
import { type CheckDefinition } from './zod-checks.js';
export interface Zod {
    _zod: {
        def: Definition;
        version: {
            minor: number;
        };
        bag: {
            Class?: unknown;
        };
        optin?: string;
        values?: Set<unknown>;
        propValues?: Record<string, Set<unknown>>;
        pattern: RegExp;
        innerType: Zod;
    };
    meta?(): Record<string, unknown> | undefined;
}
type Inner = 'innerType' | 'element' | 'in' | 'out' | 'left' | 'right' | 'keyType' | 'valueType';
interface Definition extends Record<Inner, Zod>, CheckDefinition {
    type: string;
    coerce?: boolean;
    shape: Record<string, Zod>;
    catchall?: Zod;
    options: Zod[];
    discriminator?: string;
    inclusive?: boolean;
    items: Zod[];
    rest?: Zod | null;
    mode?: string;
    partial?: boolean;
    getter(): Zod;
    defaultValue: unknown;
    transform?: unknown;
}
export declare function isZod(value: unknown): value is Zod;
export declare function readZod(source: Zod, exporter: Exporter<Zod>): Node;
export {};
