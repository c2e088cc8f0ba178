"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.changedDocuments = changedDocuments;
exports.placeOfField = placeOfField;
// Finds where a change was made: in which files, and on which line for a field of the message.
const node_util_1 = require("node:util");
const document_js_1 = require("./document.js");
function piecesOf({ definition, schemas, documents }) {
    const { schema, versions, refs } = definition;
    const pieces = new Map();
    for (const [version, { document }] of schemas) {
        pieces.set(`version ${version}`, { document, bundled: versions?.[Number(version)] ?? schema });
    }
    for (const [key, document] of documents)
        pieces.set(key, { document, bundled: refs?.[key] });
    return pieces;
}
const differences = new WeakMap();
/** Hundreds of contracts may ask about one shared file. */
function differ(one, other) {
    const known = differences.get(one) ?? new WeakMap();
    const answer = known.get(other) ?? !(0, node_util_1.isDeepStrictEqual)(one.value, other.value);
    differences.set(one, known.set(other, answer));
    return answer;
}
/** Each document that has changed in a part that the contract uses, with what it was before. */
function changedDocuments(before, after) {
    const earlier = piecesOf(before);
    const changed = new Map();
    for (const [key, { document, bundled }] of piecesOf(after)) {
        const was = earlier.get(key);
        if (was && differ(document, was.document) && !(0, node_util_1.isDeepStrictEqual)(bundled, was.bundled)) {
            changed.set(document, was.document);
        }
    }
    return changed;
}
/**
 * The subschema that best explains a finding at `path`: the innermost on the way there that has
 * changed, or the field's own definition in it.
 */
async function placeOfField(source, { version, path }, changed) {
    const hasChanged = (place) => {
        const document = changed.get(place.document);
        return document && !(0, node_util_1.isDeepStrictEqual)((0, document_js_1.valueAt)(place), (0, document_js_1.valueAt)({ ...place, document }));
    };
    const root = source.schemas.get(String(version ?? '')) ?? source.schemas.get('');
    let level = await appliedInPlace(root ? [root] : [], source);
    let best = level.findLast(hasChanged);
    for (const key of (0, document_js_1.keysOf)(path)) {
        const withinBest = best && level.includes(best) ? schemasOfMember(best, key)[0] : undefined;
        const members = level.flatMap((place) => schemasOfMember(place, key));
        level = await appliedInPlace(members, source);
        best = level.findLast(hasChanged) ?? withinBest ?? best;
    }
    // The change may be further in than the finding says, as within a branch of a union.
    const [document] = changed.keys();
    best ??= document && { document, pointer: '' };
    while (best) {
        const parts = (0, document_js_1.placesIn)(best).filter(([, part]) => hasChanged(part));
        if (parts.length !== 1 || hasLostMember(best, changed))
            break;
        best = parts[0][1];
    }
    return best;
}
function hasLostMember(place, changed) {
    const before = (0, document_js_1.placesIn)({ ...place, document: changed.get(place.document) });
    return before.some(([key]) => (0, document_js_1.valueAt)((0, document_js_1.inside)(place, key)) === undefined);
}
function schemasOfMember(place, key) {
    const ways = [['properties', key], ['prefixItems', key], ['items'], ['additionalProperties']];
    const places = ways.map((keys) => (0, document_js_1.inside)(place, ...keys));
    return places.filter((member) => (0, document_js_1.isMembers)((0, document_js_1.valueAt)(member))).slice(0, 1);
}
/** These, and all that apply to the same value through references and unions. */
async function appliedInPlace(places, source) {
    const found = new Map(places.map((place) => [(0, document_js_1.valueAt)(place), place]));
    for (const [schema, place] of found) {
        if (!(0, document_js_1.isMembers)(schema))
            continue;
        const parts = ['allOf', 'anyOf', 'oneOf'].flatMap((key) => (0, document_js_1.placesIn)((0, document_js_1.inside)(place, key)));
        const target = '$ref' in schema ? await source.resolve(place, schema.$ref) : undefined;
        for (const part of [target, ...parts.map(([, part]) => part)]) {
            if (part && !found.has((0, document_js_1.valueAt)(part)))
                found.set((0, document_js_1.valueAt)(part), part);
        }
    }
    return [...found.values()];
}
