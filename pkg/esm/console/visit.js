import { Refusal } from './refusal.js';
const RIGHTS = { read: 'open this console', readBodies: 'read bodies', act: 'change anything' };
export function demand(operator, ...rights) {
    const lacking = rights.find((right) => !operator[right]);
    if (lacking)
        throw new Refusal(403, `${operator.name} may not ${RIGHTS[lacking]}.`);
}
/** An id, a count or a version from an address or a form. */
export function digits(text, what) {
    if (/^\d{1,15}$/.test(text ?? ''))
        return text;
    throw new Refusal(400, `${what} must be a whole number.`);
}
