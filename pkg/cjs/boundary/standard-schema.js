"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.toJsonSchema = toJsonSchema;
exports.ignoredFormats = ignoredFormats;
const plain_schema_js_1 = require("./plain-schema.js");
const schema_vendors_js_1 = require("./schema-vendors.js");
/** A contract keeps only what a library exported, from which its losses cannot be found again. */
const converted = new WeakMap();
/** Gives a user's schema as frozen, plain JSON Schema, with the rules that stay behind. */
function toJsonSchema(source) {
    const known = converted.get(source);
    if (known)
        return known;
    const lost = [];
    const exported = (0, plain_schema_js_1.isStandardSchema)(source);
    const schema = (0, plain_schema_js_1.copySchema)(exported ? exportSchema(source, lost) : source, lost);
    if (exported)
        lost.push(...annotationsOnly(schema));
    const result = { schema, exported, lost };
    converted.set(schema, result);
    return result;
}
function exportSchema(source, lost) {
    const { vendor, jsonSchema } = source['~standard'];
    if (jsonSchema === undefined) {
        const cure = vendor === 'valibot'
            ? 'wrap it in toStandardJsonSchema() from @valibot/to-json-schema'
            : 'upgrade the library, or pass the JSON Schema that it generates';
        throw new Error(`this ${vendor} schema does not implement Standard JSON Schema: ${cure}`);
    }
    try {
        return (0, schema_vendors_js_1.exportInput)(source, jsonSchema, lost);
    }
    catch (cause) {
        const reason = cause.message;
        throw new Error(`${reason} (in ${vendor}'s export to JSON Schema)`, { cause });
    }
}
/** Rules that the library acts on, but exports as keywords that check nothing. */
function* annotationsOnly(root) {
    for (const [pointer, schema] of (0, plain_schema_js_1.subschemas)(root)) {
        if ('default' in schema)
            yield { pointer, what: 'the default is not filled in' };
        if ('contentEncoding' in schema && !hasPattern(schema)) {
            yield { pointer, what: `the encoding "${schema.contentEncoding}" is not checked` };
        }
    }
}
/** What `formats: 'ignore'` leaves unchecked. Beside most of its formats, a library puts a pattern. */
function* ignoredFormats({ schema: root, exported }) {
    for (const [pointer, schema] of (0, plain_schema_js_1.subschemas)(root)) {
        // No library has a pattern for URLs, so one that stands there is the user's own.
        const isCovered = exported && hasPattern(schema) && schema.format !== 'uri';
        if (!('format' in schema) || isCovered)
            continue;
        yield { pointer, what: `the format "${schema.format}" is checked only with formats: 'assert'` };
    }
}
/** Libraries export a second pattern under `allOf`. */
function hasPattern(schema) {
    return 'pattern' in schema || 'allOf' in schema;
}
