/** Positions count bytes of the memory. */
export interface TextAccess {
    /** One character for each byte, which is the right one for ASCII. */
    latin1Slice(start: number, end: number): string;
    ucs2Slice(start: number, end: number): string;
    utf8Slice(start: number, end: number): string;
    ucs2Write(text: string, start: number, length: number): void;
    /** A lone surrogate is written as U+FFFD. */
    utf8Write(text: string, start: number, length: number): void;
}
/** A bundler's stand-in for Buffer has none of those methods. */
export declare function textAccess(buffer: ArrayBuffer): TextAccess;
export declare function utf8Length(text: string): number;
/** Not filled with zeros. Where there is no Buffer, it is a plain Uint8Array. */
export declare function allocate(length: number): Buffer;
export declare function utf8Of(text: string): Buffer;
/**
 * Encoders write U+FFFD for a lone surrogate, which would pass as a repair. This puts the
 * surrogate's own three bytes in its place, which are not valid UTF-8.
 */
export declare function restoreLoneSurrogates(text: string, utf8: Uint8Array, start?: number): void;
