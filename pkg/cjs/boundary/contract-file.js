"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.MAX_MESSAGE_BYTES = void 0;
exports.toContractFile = toContractFile;
const errors_js_1 = require("./errors.js");
const standard_schema_js_1 = require("./standard-schema.js");
/** The default size limit: 256 KiB, inclusive. */
exports.MAX_MESSAGE_BYTES = 262_144;
/** `baseFormats` is the setting of the contract that this one is derived from. */
function toContractFile(definition, baseFormats) {
    const places = new Map();
    function convert(place, source) {
        try {
            const converted = (0, standard_schema_js_1.toJsonSchema)(source);
            places.set(place, converted);
            return converted.schema;
        }
        catch (cause) {
            throw new errors_js_1.ContractDefinitionError(`${place}: ${cause.message}`, { cause });
        }
    }
    function convertEach(schemas, place) {
        if (typeof schemas !== 'object' || schemas === null || Array.isArray(schemas))
            return schemas;
        const entries = Object.entries(schemas);
        return Object.fromEntries(entries.map(([key, source]) => [key, convert(place(key), source)]));
    }
    const { name, versions, schema, refs, versionField, maxBytes, formats, unknownFields, ...rest } = definition;
    const schemas = {
        versions: convertEach(versions, (version) => `version ${version}`),
        schema: schema === undefined ? undefined : convert('schema', schema),
        refs: convertEach(refs, (uri) => `refs[${JSON.stringify(uri)}]`),
    };
    // Once the user has chosen a setting, there is no warning about formats.
    const ignoresUnasked = formats === undefined &&
        (baseFormats === 'ignore' || [...places.values()].some(({ exported }) => exported));
    const warnings = [...places].flatMap(([place, converted]) => [...converted.lost, ...(ignoresUnasked ? (0, standard_schema_js_1.ignoredFormats)(converted) : [])].map(({ pointer, what }) => `${place}: at #${pointer}: ${what}`));
    const file = {
        name,
        versionField: versionField ?? 'schema_version',
        // Sorted, so that equal contracts have equal files.
        ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
        maxBytes: maxBytes ?? exports.MAX_MESSAGE_BYTES,
        formats: formats ?? (ignoresUnasked ? 'ignore' : 'assert'),
        unknownFields: unknownFields ?? 'schema',
        ...schemas,
    };
    return { file: file, warnings };
}
