// Tells objects that JSON carries whole from those that it would change.
const { propertyIsEnumerable: isEnumerable } = Object.prototype;
/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
export function whyNotData(object) {
    const kind = Array.isArray(object) ? undefined : whyNotRecord(object);
    if (kind !== undefined)
        return kind;
    return typeof object.toJSON === 'function' ? 'toJSON' : undefined;
}
function whyNotRecord(object) {
    const prototype = Object.getPrototypeOf(object);
    if (prototype !== Object.prototype && prototype !== null) {
        const kind = whyNotDataClass(object, prototype);
        if (kind !== undefined)
            return kind;
    }
    const symbols = Object.getOwnPropertySymbols(object);
    return symbols.length > 0 && symbols.some(isEnumerable, object) ? 'symbol key' : undefined;
}
/** The built-in tag, which an object from another realm has too: 'Date', 'Uint8Array'. */
export function tagOf(value) {
    return Object.prototype.toString.call(value).slice('[object '.length, -1);
}
function whyNotDataClass(object, prototype) {
    const tag = tagOf(object);
    if (ArrayBuffer.isView(object) || tag.endsWith('ArrayBuffer'))
        return 'bytes';
    if (tag !== 'Object')
        return ['Date', 'Map', 'Set'].includes(tag) ? tag : 'object';
    const isOpaque = Object.keys(object).length === 0 && hasGetters(prototype);
    return isOpaque || inheritsFields(object) ? 'object' : undefined;
}
/** An instance with getters and no fields keeps its state private, and would be sent as `{}`. */
function hasGetters(prototype) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    return members.some(([key, { get }]) => key !== '__proto__' && get);
}
/** As from `Object.create(defaults)`. Methods are no fields, nor is what every object inherits. */
function inheritsFields(object) {
    for (const key in object) {
        if (Object.hasOwn(object, key) || key in Object.prototype)
            continue;
        if (typeof Reflect.get(object, key) !== 'function')
            return true;
    }
    return false;
}
