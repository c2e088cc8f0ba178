import { type Node } from '../plain-schema.js';
import type { Exporter } from './exporter.js';
/** A schema, or an action in a pipe. */
export interface Valibot extends Record<'wrapped' | 'item' | 'key' | 'value' | 'rest', Valibot> {
    kind: string;
    type: string;
    async?: boolean;
    pipe?: Valibot[];
    fallback?: unknown;
    default?: unknown;
    entries: Record<string, Valibot>;
    items: Valibot[];
    options: Valibot[];
    literal?: unknown;
    class?: unknown;
    check?: unknown;
    getter(input: unknown): Valibot;
    requirement: never;
    operation?: unknown;
}
/**
 * The schema itself, also if it is wrapped in `toStandardJsonSchema()`. The wrapper shows it to no
 * hook whole, but asks a table of definitions for it first, and that table is shown.
 */
export declare function unwrapValibot(source: unknown): Valibot | undefined;
export declare function readValibot(source: Valibot, exporter: Exporter<Valibot>): Node;
