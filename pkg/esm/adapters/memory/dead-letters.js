import { compact, hex, isUncertain } from './tables.js';
export function deadLetterRecords(tables) {
    const select = (selection, state = 'open') => [...tables.letters.values()].filter((letter) => (state === 'any' || letter.state === state) && isSelected(letter, selection));
    const uncertainSteps = (letter) => stepsInOrder(tables.jobOf(letter)).flatMap(([name, step]) => (isUncertain(step) ? name : []));
    function toDeadLetter(letter) {
        const { id, consumer, reason, state, jobKey, version, bytes, deliveries } = letter;
        const { type, identifiers = {}, messageId } = letter.personal;
        return structuredClone({
            id,
            consumer,
            ...(type !== undefined && { type }),
            reason,
            state,
            jobKey,
            identifiers,
            messageId,
            version,
            bytes,
            deliveries,
            createdAt: new Date(letter.createdAt),
            lastSeenAt: new Date(letter.lastSeenAt),
            ...letter.diagnosis,
            issues: letter.diagnosis.issues.map(compact),
            uncertainSteps: uncertainSteps(letter),
        });
    }
    return {
        async summary(selection) {
            const groups = new Map();
            for (const { consumer, reason, version, diagnosis, createdAt } of select(selection)) {
                const path = diagnosis.issues[0]?.path;
                const name = JSON.stringify([consumer, reason, path, version]);
                const { count = 0, oldestAt = new Date(createdAt) } = groups.get(name) ?? {};
                const newestAt = new Date(createdAt);
                groups.set(name, { consumer, reason, path, version, count: count + 1, oldestAt, newestAt });
            }
            return [...groups]
                .sort(([a, first], [b, second]) => second.count - first.count || (a < b ? -1 : 1))
                .map(([, group]) => group);
        },
        async list(selection, { state, after, limit }) {
            const later = select(selection, state).filter(({ id }) => Number(id) > Number(after));
            return later.slice(0, limit).map(toDeadLetter);
        },
        async show(id, withBody) {
            const letter = tables.letters.get(String(Number(id)));
            if (!letter)
                return undefined;
            const { body, errorMessage } = withBody ? letter.personal : {};
            return {
                ...toDeadLetter(letter),
                ...(body && { body: Buffer.from(body) }),
                ...(errorMessage && { errorMessage }),
            };
        },
        async discard(selection) {
            const letters = select(selection);
            for (const letter of letters) {
                const { body, errorMessage, resend, ...kept } = letter.personal;
                Object.assign(letter, { state: 'discarded', personal: kept });
                const job = tables.jobOf(letter);
                if (job?.state === 'waiting') {
                    Object.assign(job, { state: 'dead-lettered', reason: letter.reason });
                }
                tables.addToTrail(letter, { event: 'discarded', deadLetterId: letter.id });
            }
            return letters.length;
        },
        async resolve({ id, step: name, as, result }) {
            const letter = tables.letters.get(id);
            const step = letter && tables.jobOf(letter)?.steps.get(name);
            if (!step || !isUncertain(step))
                return false;
            step.openCalls.clear();
            if (as === 'sent')
                Object.assign(step, { finishedAt: tables.now(), result });
            tables.addToTrail(letter, {
                event: 'resolved',
                deadLetterId: id,
                step: name,
                resolvedAs: as,
            });
            return true;
        },
        async extent(selection) {
            const letters = select(selection);
            const consumers = [...new Set(letters.map((letter) => letter.consumer))];
            return { consumers, lastId: letters.at(-1)?.id ?? '0' };
        },
        async reopen(id) {
            const letter = tables.letters.get(id);
            if (letter?.state !== 'open' || uncertainSteps(letter).length > 0)
                return undefined;
            const job = tables.jobOf(letter);
            if (job?.state === 'dead-lettered' || job?.state === 'waiting') {
                const now = tables.now();
                Object.assign(job, { state: 'waiting', token: undefined, reason: undefined });
                Object.assign(job, {
                    attempts: 0,
                    deferrals: 0,
                    openedAt: now,
                    dueAt: now,
                    updatedAt: now,
                });
            }
            const { body = '', resend = {} } = letter.personal;
            return { deliveries: letter.deliveries, body: Buffer.from(body), resend };
        },
        async markRedriven(id, deliveries) {
            const letter = tables.letters.get(id);
            if (!letter)
                return;
            if (letter.state === 'open' && letter.deliveries === deliveries)
                letter.state = 'redriven';
            tables.addToTrail(letter, { event: 'redriven', deadLetterId: id });
        },
    };
}
export function stepsInOrder(job) {
    return [...(job?.steps ?? [])].sort(([a, first], [b, second]) => first.startedAt - second.startedAt || (a < b ? -1 : 1));
}
function isSelected(letter, selection) {
    const { ids, consumer, reason, path, version, subjectHash, since, until } = selection;
    const matches = (wanted, found) => wanted === undefined || wanted === found;
    return ((ids?.some((id) => Number(id) === Number(letter.id)) ?? true) &&
        matches(consumer, letter.consumer) &&
        matches(reason, letter.reason) &&
        matches(path, letter.diagnosis.issues[0]?.path) &&
        matches(version, letter.version) &&
        (!subjectHash || (letter.personal.subjects ?? []).includes(hex(subjectHash))) &&
        letter.createdAt >= (since ?? Number.NEGATIVE_INFINITY) &&
        letter.createdAt < (until ?? Number.POSITIVE_INFINITY));
}
