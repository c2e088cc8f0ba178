import { type Node } from '../plain-schema.js';
import { type Export } from './library.js';
export interface Zod3 {
    _def: {
        typeName: string;
        coerce?: boolean;
        effect?: {
            type: string;
        };
        value?: unknown;
        values?: Record<string, unknown>;
        unknownKeys?: string;
        shape(): Record<string, Zod3>;
        getter(): Zod3;
        options: Zod3[];
        items: Zod3[];
    } & Record<Inner, Zod3>;
}
type Inner = 'innerType' | 'schema' | 'type' | 'in' | 'left' | 'right' | 'catchall' | 'valueType' | 'rest';
export declare function isZod3(value: unknown): value is Zod3;
export declare function exportZod3(source: Zod3, run: Export): Node;
export {};
