export function time(date) {
    return date.toISOString().replace(/\.\d+Z$/, 'Z');
}
export function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
export function identifiersText(identifiers) {
    return Object.entries(identifiers)
        .map(([name, value]) => `${name}=${value}`)
        .join(' ');
}
export function errorText(error) {
    return error && [error.name, error.code].filter(Boolean).join(' ');
}
/** The empty JSON Pointer is the message as a whole. */
export function pathText(path) {
    return path === '' ? '(message)' : (path ?? '-');
}
/** Rows of a label and a value, without those that have no value. */
export function labelled(facts) {
    return Object.entries(facts)
        .filter(([, value]) => value !== undefined && value !== '')
        .map(([label, value]) => [label, String(value)]);
}
