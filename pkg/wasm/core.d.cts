declare namespace wasm_bindgen {
    /* tslint:disable */
    /* eslint-disable */

    /**
     * Returns `REFUSED` if a received body's size alone refuses it.
     */
    export function admit(slot: number, len: number): number;

    /**
     * The text by which copies of an accepted message are compared.
     */
    export function comparable(slot: number, message: Uint8Array | number[]): Uint8Array;

    /**
     * Compiles a contract file into `slot`. Returns its warnings or, if it is faulty, one string.
     */
    export function compile(slot: number, file: string): any;

    /**
     * Checks the body. Returns the version, `UNVERSIONED` or `REFUSED`.
     */
    export function consume(slot: number, len: number): number;

    /**
     * `keys` are joined by quotes, which none of them holds.
     */
    export function declare_keys(number: number, keys: string): void;

    /**
     * As JSON: the bytes that the fields of an accepted message take, to `depth` levels.
     */
    export function field_sizes(message: Uint8Array | number[], depth: number): string;

    /**
     * As JSON: each version's number, and where it has dates and big integers.
     */
    export function native_places(slot: number): string;

    /**
     * A line of JSON that holds the type and the id, or else the fault, and then the message's bytes.
     */
    export function open_envelope(description: string, bytes: Uint8Array | number[]): Uint8Array;

    /**
     * Checks the flat value, and leaves its canonical JSON as the output. Returns as `consume` does.
     */
    export function publish(slot: number): number;

    /**
     * Refuses a message that a schema library refused at `paths`, a JSON list of lists.
     */
    export function refuse_paths(slot: number, paths: string, keyword: string, message: string): void;

    /**
     * Refuses a flat value that breaks off, because of an unsupported value or else for its size.
     */
    export function refuse_unfinished(slot: number, unsupported: string | null | undefined, unwritten: number): void;

    export function release(slot: number): void;

    /**
     * Makes room for a body of up to `len` bytes.
     */
    export function reserve_body(len: number): void;

    /**
     * Makes room for a flat value.
     */
    export function reserve_value(cells: number, units: number): void;

    export function results(): number;

    /**
     * Makes the flat value's text the body. Returns its length, or `REFUSED` if it has no whole one.
     */
    export function value_to_body(slot: number): number;

}

export const defaults: {
  "versionField": "schema_version",
  "maxBytes": 262144,
  "formats": "assert",
  "unknownFields": "schema"
};

/** Makes a new instance. The module is compiled by the first call. */
export function instantiate(): {
  api: typeof wasm_bindgen;
  raw: typeof wasm_bindgen & { memory: { buffer: ArrayBuffer } };
};
