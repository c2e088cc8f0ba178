import type { instantiate } from '../../../wasm/core.cjs';
import { type TextAccess } from './text.js';
type Exports = ReturnType<typeof instantiate>['raw'];
declare const JOB_TEXTS: {
    content: number;
    comparable: number;
    spelledComparable: number;
    identity: number;
};
/**
 * Views of an array from one position on, kept by length. Copying a small message takes a fifth of
 * the time that it takes to make the view to copy from.
 */
export declare class Views<Items extends Uint8Array | Int32Array> {
    #private;
    readonly items: Items;
    readonly start: number;
    constructor(items: Items, start?: number);
    of(length: number): Items;
}
export declare class Memory {
    #private;
    bytes: Uint8Array;
    words: Int32Array;
    doubles: Float64Array;
    view: DataView;
    text: TextAccess;
    constructor(exports: Exports);
    /** Any call may grow the memory, which empties the views of it. */
    refresh(): void;
    get message(): number;
    get messageLength(): number;
    get tokens(): number;
    get shapeGeneration(): number;
    get utf16(): number;
    get utf16Length(): number;
    get cells(): number;
    get cellText(): number;
    get output(): number;
    get outputLength(): number;
    get errorNumbers(): number;
    get strayCount(): number;
    /** The start and the end of one of the texts that say which job a message is. */
    jobText(name: keyof typeof JOB_TEXTS): [start: number, end: number];
    /** `length` is in bytes. */
    writeBody(body: Uint8Array | string, length: number): void;
    /** A cell is two words. */
    writeValue(words: Int32Array, text: string): void;
    copyOutput(): Buffer;
}
export {};
