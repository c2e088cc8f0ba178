// Which job a delivery is. A consumer and a correction must agree on it.
import { hasWholeKey } from '../boundary/identity.js';
import { jobKey, sha256 } from './keys.js';
export class KeyError extends TypeError {
}
// A key that did not come from the body travels with a redrive as `jobKey`, in one of two forms.
/** A job's key and its consumer's mark: another consumer of the same message has keys of its own. */
const CARRIED_KEY = /^([0-9a-f]{64})([0-9a-f]{16})$/;
/** The hash of an occurrence, for a message that was refused before it had a key. */
const CARRIED_OCCURRENCE = /^[0-9a-f]{64}$/;
const markOf = (consumer) => sha256(consumer).slice(0, 16);
export function occurrenceOf({ occurrence, jobKey: carried }) {
    if (carried !== undefined && CARRIED_OCCURRENCE.test(carried))
        return carried;
    return occurrence === undefined ? undefined : sha256(String(occurrence));
}
/** The `jobKey` that a redrive sends, for a key that did not come from the body. */
export function keyToCarry(key, consumer) {
    return key + markOf(consumer);
}
function carriedKeyOf({ jobKey: carried = '' }, consumer) {
    const [, key, mark] = CARRIED_KEY.exec(carried) ?? [];
    return key && mark === markOf(consumer) ? key : undefined;
}
export function keyOf(delivery, rule, message) {
    const carried = carriedKeyOf(delivery, rule.name);
    if (carried)
        return carried;
    const { identity, contract } = message;
    if (!rule.key) {
        if (hasWholeKey(identity, contract))
            return hashed(identity.key, delivery, rule);
        throw new KeyError('The message lacks a field of its idempotency key.');
    }
    try {
        // Not what the handler gets: a change to a transform or an upgrade must change no key.
        const values = rule.key(JSON.parse(new TextDecoder().decode(message.body)), delivery);
        if (!Array.isArray(values) || values.length === 0)
            throw new TypeError('It returned no list.');
        return hashed(values, delivery, rule);
    }
    catch (cause) {
        if (cause instanceof KeyError)
            throw cause;
        throw new KeyError('`key` must return one or more JSON values.', { cause });
    }
}
/** The key that a release before 0.3.0 gave this job, if a date's spelling made that another. */
export function spelledKeyOf(delivery, rule, { spelledKey, key }) {
    if (!spelledKey || rule.key || carriedKeyOf(delivery, rule.name))
        return undefined;
    const isSame = JSON.stringify(spelledKey) === JSON.stringify(key);
    return isSame ? undefined : hashed(spelledKey, delivery, rule);
}
function hashed(values, delivery, { name }) {
    const occurrence = occurrenceOf(delivery);
    // All messages whose sender left the key blank would be one job, and only the first would run.
    if (occurrence === undefined && values.every((value) => value === null || value === '')) {
        throw new KeyError("The job's key is null or empty, so it does not tell one job from another.");
    }
    return jobKey(name, values.concat(occurrence ?? []));
}
