export interface SplitMessage {
    /** The line on which it starts, from 1. */
    line: number;
    /** Set for an item of an array, which need not start its line. */
    column?: number;
    /** Without the BOM before it or the line end after it. */
    body: Buffer;
}
/** Collects bytes up to just past the size that any contract allows, and drops the rest. */
export declare class Collector {
    #private;
    add(bytes: Buffer): void;
    bytes(): Buffer;
}
export declare class MessageSplitter {
    #private;
    constructor(oneALine: boolean);
    push(chunk: Buffer): SplitMessage[];
    end(): SplitMessage[];
}
export declare function isVisible(byte: number): boolean;
