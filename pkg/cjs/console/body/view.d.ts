import { type Html } from '../markup.js';
export interface Fault {
    /** A JSON Pointer, in which `*` stands for any key. */
    readonly path: string;
    /** Of the value at fault or, for a missing field, of the object that lacks it. */
    readonly offset?: number | undefined;
    readonly message: string;
}
export declare function bodyView(body: Buffer, faults: readonly Fault[]): Html;
