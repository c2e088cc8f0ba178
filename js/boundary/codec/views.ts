const LONGEST_KEPT = 1024;

/**
 * Views of the first bytes at one address, kept by length. Copying a small message takes a fifth
 * of the time that it takes to make the view to copy from.
 */
export class Views {
  #bytes: Uint8Array | undefined;
  #start = 0;
  #byLength: (Uint8Array | undefined)[] = [];

  of(bytes: Uint8Array, start: number, length: number): Uint8Array {
    if (length > LONGEST_KEPT) return bytes.subarray(start, start + length);
    if (bytes !== this.#bytes || start !== this.#start) {
      this.#bytes = bytes;
      this.#start = start;
      this.#byLength = new Array(LONGEST_KEPT + 1);
    }
    this.#byLength[length] ??= bytes.subarray(start, start + length);
    return this.#byLength[length];
  }
}
