import { FileFault } from './file-errors.js';
export interface Parsed {
    value: unknown;
    /** A fault that still left a value, by which to tell whether the file is a contract at all. */
    fault?: FileFault | undefined;
}
/** Deeper files would exhaust the stack of the code that walks them. */
export declare const MAX_DEPTH = 500;
export declare const TOO_DEEP = "it is nested over 500 levels deep";
/** `JSON.parse` would take the last of two equal keys, so the scanner reads the file first. */
export declare function parseJson(bytes: Buffer, file: string): Parsed;
