// A webhook's JSON is its sender's, and many senders write 64-bit ids as numbers.
import { anyJson } from '../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../index.js';
import { Refusal } from './refusal.js';
/** Strict JSON, as a message is. */
export function parseCommand(body) {
    const parsed = tryDecodeForConsume(body, anyJson);
    if (parsed.ok)
        return parsed.value;
    throw new Refusal(400, parsed.error.code, parsed.error.message, parsed.error);
}
/** The same, but an integer that a number cannot hold becomes a bigint, and so is never rounded. */
export function parsePayload(body) {
    try {
        return parseCommand(body);
    }
    catch (error) {
        if (!(error instanceof Refusal && error.code === 'UNSAFE_NUMBER'))
            throw error;
    }
    // Every other rule still holds. Latin-1 and the padding keep each byte where it was.
    const zeroed = replaceLargeIntegers(body.toString('latin1'), (digits) => '0'.padEnd(digits.length));
    parseCommand(Buffer.from(zeroed, 'latin1'));
    const mark = crypto.randomUUID();
    const marked = replaceLargeIntegers(new TextDecoder().decode(body), (digits) => `"${mark}${digits}"`);
    return JSON.parse(marked, (_, value) => typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value);
}
/** Up to 128 bits. Reading a longer one would take time that its sender chooses. */
const LARGE_INTEGER = /^-?[1-9]\d{15,38}$/;
function replaceLargeIntegers(json, replace) {
    let isInString = false;
    return json.replace(/\\.|"|[\d.eE+-]{16,}/g, (token) => {
        if (token === '"')
            isInString = !isInString;
        const isLarge = !isInString && LARGE_INTEGER.test(token) && !Number.isSafeInteger(Number(token));
        return isLarge ? replace(token) : token;
    });
}
