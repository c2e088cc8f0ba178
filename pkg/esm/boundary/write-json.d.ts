/** Thrown where the text breaks off before the end of the value. */
export declare class Unfinished {
    readonly length: number;
    /** What it breaks off at, in the words of src/report/wording.rs. Otherwise it is size. */
    readonly unsupported?: string | undefined;
    /** A lower bound on the bytes that were left out because of size. */
    readonly unwritten: number;
    constructor(length: number, 
    /** What it breaks off at, in the words of src/report/wording.rs. Otherwise it is size. */
    unsupported?: string | undefined, 
    /** A lower bound on the bytes that were left out because of size. */
    unwritten?: number);
}
/** Its private methods take the position to write at, and return the one after. */
export declare class JsonWriter {
    #private;
    bytes: Buffer;
    /** Returns the length of the text. */
    write(value: unknown): number | Unfinished;
    get worthKeeping(): boolean;
}
