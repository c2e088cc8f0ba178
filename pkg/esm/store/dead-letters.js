// Dead letters: what a store does with them, and how they are read and discarded.
import { warnOfType, warnOfUnknown, wholeNumber } from '../options.js';
import { laterActionOf } from './action.js';
import { CAUSE_MEMBERS, isSelected, OPTIONAL_MEMBERS } from './cause.js';
import { checkId, narrowSelectionOf, selectionOf, } from './dead-letter-filter.js';
/** Only an `open` one waits for an operator. This list may gain members. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];
export async function summary(records, filter = {}) {
    const groups = await records.summary(selectionOf(filter));
    return groups.sort(largestFirst).map((group) => describeGroup(group, filter));
}
/** Groups of one size go by their causes, with those that lack a member last. */
function largestFirst(a, b) {
    if (a.count !== b.count)
        return b.count - a.count;
    const name = CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
    const [first, second] = [a[name], b[name]];
    return second === null || (first !== null && first < second) ? -1 : 1;
}
function describeGroup(group, within) {
    const { path, version, type, errorName, errorCode, httpStatus, ...rest } = group;
    const present = CAUSE_MEMBERS.filter((name) => group[name] !== null);
    const details = {
        ...(errorCode !== null && { code: errorCode }),
        ...(httpStatus !== null && { httpStatus }),
    };
    return {
        ...rest,
        path: path ?? undefined,
        version: version ?? undefined,
        type: type ?? undefined,
        error: errorName === null ? undefined : { name: errorName, ...details },
        filter: {
            ...within,
            ...Object.fromEntries(present.map((name) => [name, group[name]])),
            without: OPTIONAL_MEMBERS.filter((name) => group[name] === null),
        },
    };
}
export async function list(records, options = {}) {
    const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
    if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    if (order !== 'oldest' && order !== 'newest') {
        throw new TypeError("order must be 'oldest' or 'newest'.");
    }
    return records.list(selectionOf(filter), {
        state,
        isNewestFirst: order === 'newest',
        after: after === undefined ? undefined : checkId(after),
        limit: wholeNumber(limit, 'limit', 1, 10_000),
    });
}
/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
export async function openLetters(records, selection) {
    const groups = await records.summary(selection);
    const last = lastIdOf(groups);
    // A database may read all its steps to find the uncertain ones, and would do so for each page.
    const { uncertain } = selection;
    async function* letters() {
        for (let after; after !== last;) {
            const page = await records.list({ ...selection, throughId: last, uncertain: undefined }, { state: 'open', isNewestFirst: false, after, limit: 100 });
            yield* page.filter((letter) => isSelected(letter, { uncertain }));
            after = page.at(-1)?.id ?? last;
        }
    }
    return { groups, letters: letters() };
}
export function lastIdOf(groups) {
    return groups.reduce((id, { lastId }) => (BigInt(lastId) > BigInt(id) ? lastId : id), '0');
}
export function totalOf(groups) {
    return groups.reduce((sum, { count }) => sum + count, 0);
}
export async function show(records, id, { body = false, ...rest } = {}) {
    warnOfUnknown(rest, 'deadLetters.show');
    warnOfType(body, 'boolean', 'body');
    const found = await records.show(checkId(id), Boolean(body));
    if (!found)
        return undefined;
    const { resend, ...letter } = found;
    return letter;
}
export async function discard(records, filter, options) {
    const selection = narrowSelectionOf(filter, 'discard');
    const { actor, isDryRun } = laterActionOf(options, 'discard');
    return isDryRun ? totalOf(await records.summary(selection)) : records.discard(selection, actor);
}
