import { child } from '../../boundary/contract/plain-schema.js';
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
/** With fewer uses of each string, they are as likely to be the first few of many. */
const USES_PER_CHOICE = 3;
export function draftSchema(sketch, options, pointer = '') {
    if (sketch.isAnything)
        return {};
    const types = typesOf(sketch).filter((type) => type !== 'integer' || !sketch.counts.has('number'));
    // A field that was only ever null is waiting for a value of a type that nobody has seen.
    if (types.every((type) => type === 'null'))
        return {};
    const { format, items } = sketch;
    const choices = options.hasEnums && choicesOf(sketch);
    return {
        type: types.length === 1 ? types[0] : types,
        ...(format && { format }),
        ...(choices && { enum: choices }),
        ...(items && { items: draftSchema(items, options, `${pointer}/*`) }),
        ...(types.includes('object') && draftMembers(sketch, options, pointer)),
    };
}
function draftMembers(sketch, options, pointer) {
    if (options.maps.includes(pointer)) {
        options.onMap(pointer);
        sketch.foldFields(() => true);
    }
    else {
        foldDataKeys(sketch, pointer === '');
    }
    const fields = [...sketch.fields];
    const required = fields.filter(([, field]) => field.total === sketch.countOf('object'));
    const properties = fields.map(([name, field]) => [
        name,
        draftSchema(field, options, child(pointer, name)),
    ]);
    return {
        ...(fields.length > 0 && { properties: Object.fromEntries(properties) }),
        ...(required.length > 0 && { required: required.map(([name]) => name) }),
        ...(sketch.others && {
            additionalProperties: draftSchema(sketch.others, options, `${pointer}/*`),
        }),
    };
}
/**
 * A key such as `alice` reads like a field's name. It gives itself away by standing beside keys that
 * are plainly data and holding what they hold, or among keys that come and go and all hold the same.
 */
function foldDataKeys(sketch, isMessage) {
    const objects = sketch.countOf('object');
    const fields = [...sketch.fields.values()];
    const rare = fields.filter((field) => field.total * 2 <= objects);
    const comeAndGo = rare.length >= 3 &&
        rare.length >= 0.8 * fields.length &&
        new Set(fields.map(kindOf)).size === 1;
    const kinds = new Set((sketch.others ? [sketch.others] : comeAndGo ? rare : []).flatMap(kindsOf));
    if (kinds.size === 0)
        return;
    // Most of a message's own keys are fields, whatever stands beside them.
    const isKept = (field) => isMessage && field.total * 2 > objects;
    sketch.foldFields((_, field) => !isKept(field) && kindsOf(field).every((kind) => kinds.has(kind)));
}
const typesOf = (sketch) => TYPES.filter((type) => sketch.counts.has(type));
/** Its types, but for the differences that values of one meaning may have. */
function kindsOf(sketch) {
    const types = typesOf(sketch).filter((type) => type !== 'null');
    return [...new Set(types.map((type) => (type === 'integer' ? 'number' : type)))];
}
const kindOf = (sketch) => kindsOf(sketch).join();
function choicesOf(sketch) {
    const { choices, format } = sketch;
    if (!choices || format || kindOf(sketch) !== 'string')
        return undefined;
    if (sketch.countOf('string') < USES_PER_CHOICE * choices.size)
        return undefined;
    return [...[...choices].sort(), ...(sketch.counts.has('null') ? [null] : [])];
}
