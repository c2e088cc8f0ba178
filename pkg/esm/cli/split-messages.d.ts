export interface SplitMessage {
    /** The line on which it starts, from 1. */
    line: number;
    /** Without the BOM before it or the line end after it. */
    body: Buffer;
}
export declare class MessageSplitter {
    #private;
    constructor(oneALine: boolean);
    push(chunk: Buffer): SplitMessage[];
    end(): SplitMessage[];
}
