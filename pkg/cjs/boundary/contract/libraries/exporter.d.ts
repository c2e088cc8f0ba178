import { type Node } from '../plain-schema.js';
import type { Check } from './checks.js';
/** Reads one schema, and calls `exporter.export` for those within it. */
export type Reader<Source> = (source: Source, exporter: Exporter<Source>) => Node;
export declare class Exporter<Source> {
    #private;
    readonly parse: boolean;
    /** With `parse` the library runs too, so the export may leave out anything, but refuse no more. */
    static run<Source>(source: Source, read: Reader<Source>, parse: boolean): Node;
    private constructor();
    /** A schema goes into `$defs` if it has a name, or contains itself. */
    export(source: Source, name?: string, identity?: unknown): Node;
    /** For a schema that `getter` returns when it is first needed. */
    lazy(getter: unknown, read: () => Node): Node;
    /** What a `$ref` stands for, as far as that is known yet. */
    resolve(schema: Node): Node;
    /** For a type that only the library can check. */
    leftToLibrary(what: string, ...code: unknown[]): Node;
    withChecks(base: Node, checks: Iterable<Check>): Node;
    /**
     * For a schema to which the library may turn some other value, as by coercion. A value that fits
     * it as it was sent still has its dates and its undeclared fields there.
     */
    widen(schema: Node, what: string, ...code: unknown[]): Node;
    /** The string on the wire is what a coerced date or big integer was written for. */
    coerced(schema: Node): Node;
}
