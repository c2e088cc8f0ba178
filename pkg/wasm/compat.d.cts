declare namespace wasm_bindgen {
    /* tslint:disable */
    /* eslint-disable */

    /**
     * Takes two contract files, and returns a `Compatibility` as JSON.
     */
    export function check_compatibility(deployed: string, proposed: string): string;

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
