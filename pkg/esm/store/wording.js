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
    const status = error?.httpStatus && `HTTP ${error.httpStatus}`;
    return error && [error.name, error.code, status].filter(Boolean).join(' ');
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
/** The keys that typed words may stand for: they cannot tell 42 from "42", and a key can. */
export function keyReadings([word, ...rest]) {
    if (word === undefined)
        return [[]];
    const values = [word];
    if (/^-?(0|[1-9]\d*)$/.test(word) && Number.isSafeInteger(+word))
        values.push(+word);
    if (word === 'true' || word === 'false')
        values.push(word === 'true');
    return keyReadings(rest).flatMap((tail) => values.map((value) => [value, ...tail]));
}
export function skippedText({ id, reason, detail, }) {
    return `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`;
}
export function notSearchedText(count) {
    return `${counted(count, 'dead letter')} without a subject could not be searched. Look at them, and discard any that are this subject's.`;
}
