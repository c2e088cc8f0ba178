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
/** For a store that filters in JavaScript. It must look at `subjectHash` itself. */
export function isSelected(letter, selection) {
    const { ids, throughId, since = -Infinity, until = Infinity, uncertain } = selection;
    const createdAt = letter.createdAt.getTime();
    return (hasCause(causeOf(letter), selection) &&
        (ids === undefined || ids.includes(letter.id)) &&
        (throughId === undefined || BigInt(letter.id) <= BigInt(throughId)) &&
        (uncertain === undefined || uncertain === letter.uncertainSteps.length > 0) &&
        createdAt >= since &&
        createdAt < until);
}
/** For a store that groups in JavaScript. The letters come in the order of their ids. */
export function groupsOf(letters) {
    const groups = new Map();
    for (const letter of letters) {
        const { id: lastId, createdAt: newestAt } = letter;
        const cause = causeOf(letter);
        const name = JSON.stringify(cause);
        const { count = 0, oldestAt = newestAt } = groups.get(name) ?? {};
        groups.set(name, { ...cause, count: count + 1, oldestAt, newestAt, lastId });
    }
    return [...groups.values()];
}
