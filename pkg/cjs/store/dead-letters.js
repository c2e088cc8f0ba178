"use strict";
// Dead letters: how they are read and discarded.
Object.defineProperty(exports, "__esModule", { value: true });
exports.EVERY_OPEN = exports.DEAD_LETTER_STATES = void 0;
exports.summary = summary;
exports.list = list;
exports.describeLetter = describeLetter;
exports.openLetters = openLetters;
exports.lastIdOf = lastIdOf;
exports.totalOf = totalOf;
exports.show = show;
exports.letterHistory = letterHistory;
exports.discard = discard;
const options_js_1 = require("../options.js");
const action_js_1 = require("./action.js");
const cause_js_1 = require("./cause.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const desk_js_1 = require("./desk.js");
const history_js_1 = require("./history.js");
const decision_js_1 = require("./rules/decision.js");
const stored_js_1 = require("./stored.js");
/** Only an `open` one waits for an operator. This list may gain members. */
exports.DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];
exports.EVERY_OPEN = {
    state: 'open',
    isNewestFirst: false,
    after: undefined,
    limit: Infinity,
};
async function summary({ adapter }, filter = {}) {
    const groups = await adapter.groupLetters((0, dead_letter_filter_js_1.selectionOf)(filter));
    return groups.sort(largestFirst).map((group) => describeGroup(group, filter));
}
/** Groups of one size go by their causes, with those that lack a member last. */
function largestFirst(a, b) {
    if (a.count !== b.count)
        return b.count - a.count;
    const name = cause_js_1.CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
    const [first, second] = [a[name], b[name]];
    return second === null || (first !== null && first < second) ? -1 : 1;
}
function describeGroup(group, within) {
    const { path, version, type, errorName, errorCode, httpStatus, ...rest } = group;
    const present = cause_js_1.CAUSE_MEMBERS.filter((name) => group[name] !== null);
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
            ...(0, stored_js_1.compact)(within),
            ...Object.fromEntries(present.map((name) => [name, group[name]])),
            without: cause_js_1.OPTIONAL_MEMBERS.filter((name) => group[name] === null),
        },
    };
}
async function list(desk, options = {}) {
    const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
    if (state !== 'any' && !exports.DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${exports.DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    if (order !== 'oldest' && order !== 'newest') {
        throw new TypeError("order must be 'oldest' or 'newest'.");
    }
    const letters = await desk.adapter.findLetters((0, dead_letter_filter_js_1.selectionOf)(filter), {
        state,
        isNewestFirst: order === 'newest',
        after: after === undefined ? undefined : (0, dead_letter_filter_js_1.checkId)(after),
        limit: (0, options_js_1.wholeNumber)(limit, 'limit', 1, 10_000),
    });
    return (0, desk_js_1.inChunks)(letters, (letter) => describeLetter(desk, letter));
}
async function describeLetter({ ledger }, letter) {
    const { id, consumer, type, reason, state, jobKey, messageId, version, bytes, deliveries } = letter;
    const known = letter.isUncertain ? await ledger.read({ key: jobKey, steps: true }) : undefined;
    const steps = known && (0, decision_js_1.jobOfLetter)(known, letter) ? (0, history_js_1.inOrder)(known) : [];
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
        issues: letter.issues.map(stored_js_1.compact),
        hint: letter.hint,
        uncertainSteps: steps.filter(stored_js_1.isUncertain).map(({ name }) => name),
        ...(letter.isCorrected && { isCorrected: true }),
    };
}
/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
async function openLetters(desk, selection) {
    const groups = await desk.adapter.groupLetters(selection);
    async function* letters() {
        for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
            yield* await (0, desk_js_1.inChunks)(page, (letter) => describeLetter(desk, letter));
        }
    }
    return { groups, letters: letters() };
}
function lastIdOf(groups) {
    return groups.reduce((id, { lastId }) => (BigInt(lastId) > BigInt(id) ? lastId : id), '0');
}
function totalOf(groups) {
    return groups.reduce((sum, { count }) => sum + count, 0);
}
async function show(desk, id, { body = false, ...rest } = {}) {
    (0, options_js_1.refuseUnknown)(rest, 'deadLetters.show');
    (0, options_js_1.optionalType)(body, 'boolean', 'body');
    const letter = await desk.letter((0, dead_letter_filter_js_1.checkId)(id));
    if (!letter)
        return undefined;
    const [content = {}] = body ? await desk.adapter.readContents([letter.id]) : [];
    const { errorMessage, stack, ...bodies } = content;
    const shown = { ...bodies, errorMessage: errorMessage || undefined, stack: stack || undefined };
    return { ...(await describeLetter(desk, letter)), ...(0, stored_js_1.compact)(shown) };
}
async function letterHistory(desk, id) {
    const letter = await desk.letter((0, dead_letter_filter_js_1.checkId)(id));
    return letter ? desk.adapter.readTrail(letter) : [];
}
async function discard(desk, filter, options) {
    const selection = (0, dead_letter_filter_js_1.narrowSelectionOf)(filter, 'discard');
    const { actor, isDryRun } = (0, action_js_1.actionOf)(options, 'discard');
    const groups = await desk.adapter.groupLetters(selection);
    if (isDryRun)
        return totalOf(groups);
    let count = 0;
    for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
        const discarded = await (0, desk_js_1.inChunks)(page, ({ id, jobKey }) => desk.ledger.run({ type: 'discard', id, jobKey, actor }));
        count += discarded.filter(Boolean).length;
    }
    return count;
}
