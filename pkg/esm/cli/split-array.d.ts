import { type SplitMessage } from './split-messages.js';
export declare class ArraySplitter {
    #private;
    constructor(file: string);
    push(chunk: Buffer): SplitMessage[];
    end(): SplitMessage[];
}
