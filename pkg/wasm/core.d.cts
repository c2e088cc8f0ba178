declare namespace wasm_bindgen {
    /* tslint:disable */
    /* eslint-disable */

    /**
     * Returns `REFUSED` if a received body's size alone refuses it.
     */
    export function admit(slot: number, len: number): number;

    /**
     * Compiles a contract file into `slot`. Returns its warnings or, if it is faulty, one string.
     */
    export function compile(slot: number, file: string): any;

    /**
     * Returns the version, `UNVERSIONED` or `REFUSED`. The results are the blueprint's words, its
     * numbers, and its text with the length.
     */
    export function consume(slot: number, len: number): number;

    /**
     * Returns as `consume` does. The results are the canonical bytes and their length.
     */
    export function publish(slot: number, len: number): number;

    /**
     * Refuses a text that breaks off, because of an unsupported value or else because of its size.
     */
    export function refuse_unfinished(slot: number, len: number, unsupported: string | null | undefined, unwritten: number): void;

    export function release(slot: number): void;

    /**
     * The address at which to write a text of up to `len` bytes. It holds until the next call of this.
     */
    export function reserve(len: number): number;

    export function results(): number;

    export function take_rejection(): any;

}

/** Makes a new instance. The module is compiled by the first call. */
export function instantiate(): {
  api: typeof wasm_bindgen;
  raw: typeof wasm_bindgen & { memory: { buffer: ArrayBuffer } };
};
