export const OPTIONAL_MEMBERS = [
    'path',
    'version',
    'type',
    'errorName',
    'errorCode',
    'httpStatus',
];
export const CAUSE_MEMBERS = ['consumer', 'reason', ...OPTIONAL_MEMBERS];
export function causeOf({ consumer, reason, issues, version, type, error }) {
    return {
        consumer,
        reason,
        path: issues[0]?.path ?? null,
        version: version ?? null,
        type: type ?? null,
        errorName: error?.name ?? null,
        errorCode: error?.code ?? null,
        httpStatus: error?.httpStatus ?? null,
    };
}
export function hasCause(cause, wanted) {
    return CAUSE_MEMBERS.every((name) => wanted[name] === undefined || wanted[name] === cause[name]);
}
/** For a store that filters in JavaScript. */
export function isSelected(letter, selection) {
    const { ids, throughId, jobKeys, subjectHash, uncertain, isOwnerless } = selection;
    const { since = -Infinity, until = Infinity, seenUntil = Infinity } = selection;
    return (hasCause(causeOf(letter), selection) &&
        (ids === undefined || ids.includes(letter.id)) &&
        (throughId === undefined || BigInt(letter.id) <= BigInt(throughId)) &&
        (jobKeys === undefined || jobKeys.includes(letter.jobKey)) &&
        (subjectHash === undefined || letter.subjectHashes.includes(subjectHash)) &&
        (uncertain === undefined || uncertain === letter.isUncertain) &&
        (isOwnerless === undefined || letter.isOwnerless) &&
        letter.createdAt >= since &&
        letter.createdAt < until &&
        letter.lastSeenAt <= seenUntil);
}
/** For a store that groups in JavaScript. The letters come in the order of their ids. */
export function groupsOf(letters) {
    const groups = new Map();
    for (const letter of letters) {
        const [lastId, newestAt] = [letter.id, new Date(letter.createdAt)];
        const cause = causeOf(letter);
        const name = JSON.stringify(cause);
        const { count = 0, oldestAt = newestAt } = groups.get(name) ?? {};
        groups.set(name, { ...cause, count: count + 1, oldestAt, newestAt, lastId });
    }
    return [...groups.values()];
}
