import { anyJson } from '../boundary/built-in.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
/** A value that is not JSON is stored as none, with the `problem`: the work is done all the same. */
export function toStored(value) {
    try {
        return { stored: value === undefined ? null : encodeForPublish(value, anyJson) };
    }
    catch (problem) {
        return { stored: null, problem };
    }
}
export function fromStored(stored) {
    return stored === null ? undefined : decodeForConsume(stored, anyJson);
}
