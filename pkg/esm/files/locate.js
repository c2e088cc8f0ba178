// Finds where a change was made: in which files, and on which line for a field of the message.
import { isDeepStrictEqual } from 'node:util';
import { inside, isMembers, keysOf, placesIn, valueAt, } from './document.js';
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
    const answer = known.get(other) ?? !isDeepStrictEqual(one.value, other.value);
    differences.set(one, known.set(other, answer));
    return answer;
}
/** Each document that has changed in a part that the contract uses, with what it was before. */
export function changedDocuments(before, after) {
    const earlier = piecesOf(before);
    const changed = new Map();
    for (const [key, { document, bundled }] of piecesOf(after)) {
        const was = earlier.get(key);
        if (was && differ(document, was.document) && !isDeepStrictEqual(bundled, was.bundled)) {
            changed.set(document, was.document);
        }
    }
    return changed;
}
/**
 * The subschema that best explains a finding at `path`: the innermost on the way there that has
 * changed, or the field's own definition in it.
 */
export async function placeOfField(source, { version, path }, changed) {
    const hasChanged = (place) => {
        const document = changed.get(place.document);
        return document && !isDeepStrictEqual(valueAt(place), valueAt({ ...place, document }));
    };
    const root = source.schemas.get(String(version ?? '')) ?? source.schemas.get('');
    let level = await appliedInPlace(root ? [root] : [], source);
    let best = level.findLast(hasChanged);
    for (const key of keysOf(path)) {
        const withinBest = best && level.includes(best) ? schemasOfMember(best, key)[0] : undefined;
        const members = level.flatMap((place) => schemasOfMember(place, key));
        level = await appliedInPlace(members, source);
        best = level.findLast(hasChanged) ?? withinBest ?? best;
    }
    // The change may be further in than the finding says, as within a branch of a union.
    const [document] = changed.keys();
    best ??= document && { document, pointer: '' };
    while (best) {
        const parts = placesIn(best).filter(([, part]) => hasChanged(part));
        if (parts.length !== 1 || hasLostMember(best, changed))
            break;
        best = parts[0][1];
    }
    return best;
}
function hasLostMember(place, changed) {
    const before = placesIn({ ...place, document: changed.get(place.document) });
    return before.some(([key]) => valueAt(inside(place, key)) === undefined);
}
function schemasOfMember(place, key) {
    const ways = [['properties', key], ['prefixItems', key], ['items'], ['additionalProperties']];
    const places = ways.map((keys) => inside(place, ...keys));
    return places.filter((member) => isMembers(valueAt(member))).slice(0, 1);
}
/** These, and all that apply to the same value through references and unions. */
async function appliedInPlace(places, source) {
    const found = new Map(places.map((place) => [valueAt(place), place]));
    for (const [schema, place] of found) {
        if (!isMembers(schema))
            continue;
        const parts = ['allOf', 'anyOf', 'oneOf'].flatMap((key) => placesIn(inside(place, key)));
        const target = '$ref' in schema ? await source.resolve(place, schema.$ref) : undefined;
        for (const part of [target, ...parts.map(([, part]) => part)]) {
            if (part && !found.has(valueAt(part)))
                found.set(valueAt(part), part);
        }
    }
    return [...found.values()];
}
