declare namespace wasm_bindgen {
    /* tslint:disable */
    /* eslint-disable */

    /**
     * A fast path of `consume_value`, for a value that decode would return unchanged. For any other
     * value, and for an invalid one, it returns `REFUSED` without writing an error.
     */
    export function accept_unchanged(slot: number): number;

    /**
     * Returns `REFUSED` if a received body's size alone refuses it.
     */
    export function admit(slot: number, len: number): number;

    /**
     * Compiles a contract file into `slot`. Returns the `CompileResult` of js/boundary/wasm/core.ts.
     */
    export function compile(slot: number, file: string): any;

    /**
     * Checks the body. Returns the version, `UNVERSIONED` or `REFUSED`.
     */
    export function consume(slot: number, len: number): number;

    /**
     * Like `consume`, and also writes the ranges of the job's texts to `results`.
     */
    export function consume_job(slot: number, len: number): number;

    /**
     * Like `consume`, for the flat value instead of a body.
     */
    export function consume_value(slot: number): number;

    /**
     * Registers a list of keys under `number`. The keys are joined by double quotes, which no key
     * contains.
     */
    export function declare_keys(number: number, keys: string): void;

    /**
     * Stores the envelope that this JSON describes in `slot`, and forgets the envelopes in higher
     * slots. If the description is invalid, returns the reason.
     */
    export function define_envelope(slot: number, description: string): string | undefined;

    /**
     * The bytes that the fields of an accepted message take, to `depth` levels.
     */
    export function field_sizes(message: Uint8Array | number[], depth: number): any;

    /**
     * Hashes a text to sixteen hexadecimal digits. Contract files hold these hashes, so the function
     * must never change.
     */
    export function fingerprint(text: string): string;

    /**
     * Reads the identity of a body that could not be scanned, and writes its range to `results`.
     */
    export function identify_unscanned(slot: number, body: Uint8Array | number[]): void;

    /**
     * Reads the identity of the value that was last published or refused, and writes its range to
     * `results`.
     */
    export function identify_value(slot: number, is_accepted: boolean): void;

    /**
     * Takes the message out of the body, and makes it the output in `results`. Returns false if the
     * envelope is refused.
     */
    export function open_envelope(slot: number, len: number): boolean;

    /**
     * Returns the `SentText`s of js/boundary/contract/preprocess.ts that the last message had. This is
     * called for each message, and JSON crosses to JavaScript faster than so many small values do.
     */
    export function preprocessed_texts(): string;

    /**
     * Checks the flat value, and makes its canonical JSON the output in `results`. Returns the same as
     * `consume`.
     */
    export function publish(slot: number): number;

    /**
     * Refuses a message for a `LibraryFault` at `paths`.
     */
    export function refuse_paths(slot: number, paths: any, fault: any): void;

    /**
     * Refuses a flat value that JavaScript stopped reading: at an unsupported value if one is named,
     * and otherwise because of its size.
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

    /**
     * Converts the output of `publish` to UTF-16. Returns false, and does nothing, if the output is
     * known to be all ASCII.
     */
    export function widen_output(): boolean;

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
