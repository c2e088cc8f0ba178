/** Larger bodies are shown in part, as they are, and cannot be edited. */
export declare const MAX_OUTLINED_BYTES: number;
export interface Line {
    readonly depth: number;
    /** Where its first token starts in the body. */
    readonly offset: number;
    /** With its quotes, as in the body. */
    readonly key: string | undefined;
    /** A scalar, an empty container, or one bracket. */
    readonly value: string;
    readonly valueOffset: number;
    comma: '' | ',';
}
/** Undefined unless the body is JSON of a modest size. */
export declare function outline(body: Buffer, maxBytes?: number): Line[] | undefined;
export declare function indent(depth: number): string;
export declare function indented(lines: readonly Line[]): string;
export declare function compact(lines: readonly Line[]): string;
