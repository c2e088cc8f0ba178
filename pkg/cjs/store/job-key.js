"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.KeyError = void 0;
exports.occurrenceOf = occurrenceOf;
exports.keyToCarry = keyToCarry;
exports.keyOf = keyOf;
const keys_js_1 = require("./keys.js");
class KeyError extends TypeError {
}
exports.KeyError = KeyError;
// A key that did not come from the body travels with a redrive as `jobKey`, in one of two forms.
/** A job's key and its consumer's mark: another consumer of the same message has keys of its own. */
const CARRIED_KEY = /^([0-9a-f]{64})([0-9a-f]{16})$/;
/** The hash of an occurrence, for a message that was refused before it had a key. */
const CARRIED_OCCURRENCE = /^[0-9a-f]{64}$/;
const markOf = (consumer) => (0, keys_js_1.sha256)(consumer).toString('hex', 0, 8);
function occurrenceOf({ occurrence, jobKey: carried }) {
    if (carried !== undefined && CARRIED_OCCURRENCE.test(carried))
        return carried;
    return occurrence === undefined ? undefined : (0, keys_js_1.sha256)(String(occurrence)).toString('hex');
}
/** The `jobKey` that a redrive sends, for a key that did not come from the body. */
function keyToCarry(key, consumer) {
    return key.toString('hex') + markOf(consumer);
}
function carriedKeyOf({ jobKey: carried = '' }, consumer) {
    const [, key, mark] = CARRIED_KEY.exec(carried) ?? [];
    return key && mark === markOf(consumer) ? Buffer.from(key, 'hex') : undefined;
}
function keyOf(delivery, { name, key: keyOption }, contractKey, sent) {
    const carried = carriedKeyOf(delivery, name);
    if (carried)
        return carried;
    const occurrence = occurrenceOf(delivery) ?? [];
    if (!keyOption) {
        if (!contractKey)
            throw new TypeError('The message lacks a field of its idempotency key.');
        return (0, keys_js_1.jobKey)(name, contractKey.concat(occurrence));
    }
    try {
        const values = keyOption(sent(), delivery);
        if (!Array.isArray(values) || values.length === 0)
            throw new TypeError('It returned no list.');
        return (0, keys_js_1.jobKey)(name, values.concat(occurrence));
    }
    catch (cause) {
        throw new KeyError('`key` must return one or more JSON values.', { cause });
    }
}
