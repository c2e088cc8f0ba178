import { type Constructor } from './constructors.js';
import type { Memory } from './memory.js';
/**
 * One for each message: V8 stores a new string faster into a new object than into an old one. Its
 * members are not `#private`, which would make `read` too large to be inlined into constructors.
 */
export declare class ValueBuilder {
    private readonly memory;
    /** By slot. Rust decides what each slot holds, and says so before it first uses one. */
    private readonly constructors;
    private readonly messageLength;
    private readonly words;
    private next;
    private nextNumber;
    /** The current window of the message's bytes. */
    private ascii;
    private asciiStart;
    private asciiEnd;
    /** The current window of the blueprint's UTF-16 text. */
    private text;
    private textStart;
    private textEnd;
    private nextText;
    constructor(memory: Memory, 
    /** By slot. Rust decides what each slot holds, and says so before it first uses one. */
    constructors: Constructor[], messageLength: number);
    /** The next value. */
    read(): unknown;
    private readOther;
    private moveAsciiWindow;
    private readNumber;
    private readText;
    private readArray;
    private readObject;
}
