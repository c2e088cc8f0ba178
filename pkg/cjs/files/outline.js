"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.BASE_URI = void 0;
exports.joinUri = joinUri;
exports.idKeywords = idKeywords;
exports.outlineOf = outlineOf;
exports.resourceAt = resourceAt;
exports.appliedSchemas = appliedSchemas;
exports.valuesDownTo = valuesDownTo;
// What a schema holds that matters for finding files: its identifiers and its references.
const plain_schema_js_1 = require("../boundary/contract/plain-schema.js");
const document_js_1 = require("./document.js");
const drafts_js_1 = require("./drafts.js");
const kinds_js_1 = require("./kinds.js");
/** What a relative `$id` is read against, as in the core. */
exports.BASE_URI = 'json-schema:///';
function joinUri(base, reference) {
    const [uri] = reference.split('#');
    if (uri === '')
        return base;
    return URL.canParse(uri, base) ? new URL(uri, base).href : uri;
}
const DYNAMIC = ['$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor'];
const outlines = new WeakMap();
/** Draft 4 writes `id`. A document that names no draft may be read as any. */
function idKeywords({ value }) {
    const draft = (0, drafts_js_1.draftOf)(value);
    return draft === undefined ? ['$id', 'id'] : [draft === '4' ? 'id' : '$id'];
}
function outlineOf(document) {
    const known = outlines.get(document);
    if (known)
        return known;
    const outline = { pointers: new Map(), resources: new Map(), isDynamic: false };
    outlines.set(document, outline);
    const top = { document, pointer: '' };
    const components = (0, document_js_1.placesIn)((0, document_js_1.inside)(top, 'components', 'schemas')).map(([, place]) => place);
    const keywords = idKeywords(document);
    const isOld = /^[467]$/.test(String((0, drafts_js_1.draftOf)(document.value) ?? document.assumedDraft));
    for (const start of [top, ...components]) {
        for (const [pointer, schema] of (0, plain_schema_js_1.subschemas)((0, document_js_1.valueAt)(start), start.pointer)) {
            // Up to draft 7, whatever stands beside a `$ref` is ignored.
            if (isOld && pointer !== '' && '$ref' in schema)
                continue;
            const id = keywords.map((keyword) => schema[keyword]).find((id) => typeof id === 'string');
            const [uri, oldAnchor] = id?.split('#') ?? [];
            const anchors = [oldAnchor, schema.$anchor, schema.$dynamicAnchor].filter(Boolean);
            outline.isDynamic ||= DYNAMIC.some((keyword) => keyword in schema);
            if (!uri && anchors.length === 0)
                continue;
            const base = joinUri(resourceAt({ document, pointer }).uri, uri ?? '');
            if (uri)
                outline.resources.set(pointer, { uri: base, pointer });
            for (const name of [...(uri ? [base] : []), ...anchors.map((name) => `${base}#${name}`)]) {
                if (!outline.pointers.has(name))
                    outline.pointers.set(name, pointer);
            }
        }
    }
    return outline;
}
function resourceAt({ document, pointer }) {
    const { resources } = outlineOf(document);
    for (let outer = pointer;; outer = outer.slice(0, outer.lastIndexOf('/'))) {
        const resource = resources.get(outer);
        if (resource || outer === '')
            return resource ?? { uri: exports.BASE_URI, pointer: '' };
    }
}
/** The schema at `place` and those within it, but for definitions, which only a reference applies. */
function appliedSchemas(place) {
    const keepsDefinitions = outlineOf(place.document).isDynamic;
    const unapplied = new Set();
    const applied = [];
    let skipped;
    for (const [pointer, schema] of (0, plain_schema_js_1.subschemas)((0, document_js_1.valueAt)(place), place.pointer)) {
        if (unapplied.has(schema))
            skipped = `${pointer}/`;
        if (!(0, document_js_1.isMembers)(schema) || (skipped && `${pointer}/`.startsWith(skipped)))
            continue;
        applied.push([pointer, schema]);
        for (const keyword of keepsDefinitions ? [] : kinds_js_1.DEFINITIONS) {
            for (const definition of Object.values(schema[keyword] ?? {}))
                unapplied.add(definition);
        }
    }
    return applied;
}
/** The values on the way to a place, outermost first, and its own. */
function valuesDownTo({ document, pointer }) {
    const values = [document.value];
    for (const key of (0, document_js_1.keysOf)(pointer))
        values.push((0, document_js_1.memberOf)(values.at(-1), key));
    return values;
}
