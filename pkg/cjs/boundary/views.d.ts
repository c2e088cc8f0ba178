/**
 * Views of the first bytes at one address, kept by length. Copying a small message takes a fifth
 * of the time that it takes to make the view to copy from.
 */
export declare class Views {
    #private;
    of(bytes: Uint8Array, start: number, length: number): Uint8Array;
}
