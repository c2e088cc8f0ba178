// Dead letters: how they are read and discarded.
import { optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { actionOf } from './action.js';
import { CAUSE_MEMBERS, OPTIONAL_MEMBERS } from './cause.js';
import { checkId, narrowSelectionOf, selectionOf, } from './dead-letter-filter.js';
import { inChunks } from './desk.js';
import { inOrder } from './history.js';
import { jobOfLetter } from './rules/decision.js';
import { compact, isUncertain } from './stored.js';
/** Only an `open` one waits for an operator. This list may gain members. */
export const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];
export const EVERY_OPEN = {
    state: 'open',
    isNewestFirst: false,
    after: undefined,
    limit: Infinity,
};
export async function summary({ adapter }, filter = {}) {
    const groups = await adapter.groupLetters(selectionOf(filter));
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
            ...compact(within),
            ...Object.fromEntries(present.map((name) => [name, group[name]])),
            without: OPTIONAL_MEMBERS.filter((name) => group[name] === null),
        },
    };
}
export async function list(desk, options = {}) {
    const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
    if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    if (order !== 'oldest' && order !== 'newest') {
        throw new TypeError("order must be 'oldest' or 'newest'.");
    }
    const letters = await desk.adapter.findLetters(selectionOf(filter), {
        state,
        isNewestFirst: order === 'newest',
        after: after === undefined ? undefined : checkId(after),
        limit: wholeNumber(limit, 'limit', 1, 10_000),
    });
    return inChunks(letters, (letter) => describeLetter(desk, letter));
}
export async function describeLetter({ ledger }, letter) {
    const { id, consumer, type, reason, state, jobKey, messageId, version, bytes, deliveries } = letter;
    const known = letter.isUncertain ? await ledger.read({ key: jobKey, steps: true }) : undefined;
    const steps = known && jobOfLetter(known, letter) ? inOrder(known) : [];
    return {
        id,
        consumer,
        ...(type !== undefined && { type }),
        reason,
        state,
        jobKey,
        identifiers: { ...letter.identifiers },
        messageId,
        version,
        bytes,
        deliveries,
        createdAt: new Date(letter.createdAt),
        lastSeenAt: new Date(letter.lastSeenAt),
        error: letter.error && { ...letter.error },
        issues: letter.issues.map(compact),
        hint: letter.hint,
        uncertainSteps: steps.filter(isUncertain).map(({ name }) => name),
        ...(letter.isCorrected && { isCorrected: true }),
    };
}
/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
export async function openLetters(desk, selection) {
    const groups = await desk.adapter.groupLetters(selection);
    async function* letters() {
        for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
            yield* await inChunks(page, (letter) => describeLetter(desk, letter));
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
export async function show(desk, id, { body = false, ...rest } = {}) {
    refuseUnknown(rest, 'deadLetters.show');
    optionalType(body, 'boolean', 'body');
    const letter = await desk.letter(checkId(id));
    if (!letter)
        return undefined;
    const [content = {}] = body ? await desk.adapter.readContents([letter.id]) : [];
    const { errorMessage, stack, ...bodies } = content;
    const shown = { ...bodies, errorMessage: errorMessage || undefined, stack: stack || undefined };
    return { ...(await describeLetter(desk, letter)), ...compact(shown) };
}
export async function letterHistory(desk, id) {
    const letter = await desk.letter(checkId(id));
    return letter ? desk.adapter.readTrail(letter) : [];
}
export async function discard(desk, filter, options) {
    const selection = narrowSelectionOf(filter, 'discard');
    const { actor, isDryRun } = actionOf(options, 'discard');
    const groups = await desk.adapter.groupLetters(selection);
    if (isDryRun)
        return totalOf(groups);
    let count = 0;
    for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
        const discarded = await inChunks(page, ({ id, jobKey }) => desk.ledger.run({ type: 'discard', id, jobKey, actor }));
        count += discarded.filter(Boolean).length;
    }
    return count;
}
