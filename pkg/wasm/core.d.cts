declare namespace wasm_bindgen {
    /* tslint:disable */
    /* eslint-disable */

    /**
     * Returns `REFUSED` if a received body's size alone refuses it.
     */
    export function admit(slot: number, len: number): number;

    /**
     * Compiles a contract file into `slot`. Returns the `Compiled` of js/boundary/wasm/core.ts.
     */
    export function compile(slot: number, file: string): any;

    /**
     * Checks the body. Returns the version, `UNVERSIONED` or `REFUSED`.
     */
    export function consume(slot: number, len: number): number;

    /**
     * As `consume`, and leaves the texts that say which job the message is.
     */
    export function consume_job(slot: number, len: number): number;

    /**
     * As `consume`, for the flat value.
     */
    export function consume_value(slot: number): number;

    /**
     * `keys` are joined by quotes, which none of them holds.
     */
    export function declare_keys(number: number, keys: string): void;

    /**
     * The bytes that the fields of an accepted message take, to `depth` levels.
     */
    export function field_sizes(message: Uint8Array | number[], depth: number): any;

    /**
     * Sixteen hexadecimal digits. Contract files hold them, so they must never change.
     */
    export function fingerprint(text: string): string;

    /**
     * Leaves the identity of a refused body, which is read leniently.
     */
    export function identify_unscanned(slot: number, body: Uint8Array | number[]): void;

    /**
     * Leaves the identity of the value that was last published or refused.
     */
    export function identify_value(slot: number, is_accepted: boolean): void;

    /**
     * Returns the `Opened` of js/boundary/envelope.ts, and leaves the message's bytes as the output.
     */
    export function open_envelope(description: any, bytes: Uint8Array | number[]): any;

    /**
     * Checks the flat value, and leaves its canonical JSON as the output. Returns as `consume` does.
     */
    export function publish(slot: number): number;

    /**
     * Refuses a message for a `LibraryFault` at `paths`.
     */
    export function refuse_paths(slot: number, paths: any, fault: any): void;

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
     * Returns the `Stray`s of js/boundary/codec/checks.ts that the last value had.
     */
    export function take_strays(): any;

}

export const defaults: {
  "versionField": "schema_version",
  "maxBytes": 262144,
  "formats": "auto",
  "unknownFields": "auto"
};

/** Makes a new instance. The module is compiled by the first call. */
export function instantiate(): {
  api: typeof wasm_bindgen;
  raw: typeof wasm_bindgen & { memory: { buffer: ArrayBuffer } };
};
