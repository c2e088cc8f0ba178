import type { Memory } from '../wasm/memory.js';
/**
 * One for each instance of the module. Its members are not `#private`, which would make them too
 * large to be inlined into constructors.
 */
export declare class ValueBuilder {
    private readonly memory;
    /** Whether the last message had a key such as `__proto__`, for which each library has a rule. */
    hasReservedKey: boolean;
    /** By slot. They are dropped when the module has forgotten its shapes. */
    private constructors;
    private rootConstructors;
    private generation;
    private message;
    private isShort;
    /** The current window of the message's bytes. */
    private ascii;
    private asciiStart;
    private asciiEnd;
    /** The current window of the strings that the module has turned into UTF-16. */
    private text;
    private textStart;
    private textEnd;
    constructor(memory: Memory);
    build(): unknown;
    private forgetShapes;
    read(at: number): unknown;
    /** The token after the value at `at`. */
    after(at: number): number;
    private readAscii;
    private readOther;
    private readBeyondWindow;
    private readNumber;
    private readNative;
    private readText;
    private readArray;
    private readObject;
    /** Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype. */
    private addReserved;
    /** Keys stay in UTF-8, because those of a known shape are never read. */
    private decodeKey;
    /** Makes the constructor for the shape of the object at `object`. */
    private learn;
}
