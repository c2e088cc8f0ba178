// What a schema says about a value's form, in no draft's dialect. `types` and `docs` both write
// from it. Rules that it cannot hold, such as `if` and `not`, are left out: so it may allow more
// than the schema does.
export const ANY = { kind: 'any' };
export function unionOf(given) {
    const parts = given.filter(({ kind }) => kind !== 'never');
    if (parts.some(({ kind }) => kind === 'any'))
        return ANY;
    return parts.length > 1 ? { kind: 'union', parts } : (parts[0] ?? { kind: 'never' });
}
export function intersectionOf(given) {
    const stated = given.filter(({ kind }) => kind !== 'any');
    // Beside other parts, `type: 'object'` alone says nothing new.
    const telling = stated.filter((part) => !isAnyObject(part));
    const parts = telling.length > 0 ? telling : stated.slice(0, 1);
    return parts.length > 1 ? { kind: 'intersection', parts } : (parts[0] ?? ANY);
}
function isAnyObject(shape) {
    return (shape.kind === 'object' && shape.fields.length + shape.others.length === 0 && !shape.isClosed);
}
/** The shapes directly inside one. It does not follow a reference. */
export function partsOf(shape) {
    switch (shape.kind) {
        case 'object':
            return [...shape.fields, ...shape.others].map((member) => member.shape);
        case 'array':
            return [...shape.prefix, shape.rest];
        case 'union':
        case 'intersection':
            return shape.parts;
        default:
            return [];
    }
}
export function referencesIn(shape) {
    return shape.kind === 'reference' ? [shape] : partsOf(shape).flatMap(referencesIn);
}
/** Each once, and the given ones first. */
export function reachableFrom(definitions) {
    const reached = new Set(definitions);
    for (const { shape } of reached) {
        for (const { target } of referencesIn(shape))
            reached.add(target);
    }
    return [...reached];
}
