import { type Content } from '../markup.js';
/**
 * A byte that is not UTF-8 reads `\xe9`. That is not JSON, so a correction cannot pass with the
 * byte silently replaced.
 */
export declare function textOf(bytes: Buffer): string;
/** Spelled-out characters are tinted, to tell them from an escape that the body itself has. */
export declare function visible(text: string): Content;
/** The start of the character that holds this byte. */
export declare function characterStart(bytes: Buffer, offset: number): number;
export declare function looksBinary(bytes: Buffer): boolean;
