import type { instantiate } from '../../wasm/core.cjs';
type Exports = ReturnType<typeof instantiate>['raw'];
export declare class Memory {
    #private;
    bytes: Buffer;
    words: Int32Array;
    doubles: Float64Array;
    /** Where a message is written, and how long it may be before `makeRoom` must be called. */
    input: number;
    room: number;
    constructor(exports: Exports);
    /** Any call may grow the memory, which empties the views of it. */
    refresh(): void;
    makeRoom(length: number): void;
    inputAsLatin1(start: number, end: number): string;
    /** One of the addresses and lengths that the last call left behind. */
    result(position: number): number;
}
export {};
