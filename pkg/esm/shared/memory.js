import { optionalObject, refuseUnknown, optionalFunction } from './boundary.js';
import { jobAt, stepAt, letterAt, compact, createStore, groupsOf, OUTCOME_EVENTS, StatusSheet, isUnfinished, MOST_OVERDUE_SHOWN, isSelected, EVERY_OPEN } from './store.js';

function offloadRecords({ offloads, now }) {
    return {
        async add(record, forMs) {
            if (!offloads.has(record.name))
                offloads.set(record.name, { ...record, time: now() + forMs });
        },
        isEmpty: async () => offloads.size === 0,
        readData: async (name) => offloads.get(name)?.data,
        async keep(names, forMs) {
            for (const record of names.map((name) => offloads.get(name))) {
                if (record?.time)
                    record.time = Math.max(record.time, now() + forMs);
            }
        },
        async release(subjectHash, isDryRun) {
            const owned = [...offloads.values()].filter((record) => record.subjectHashes.includes(subjectHash));
            for (const record of isDryRun ? [] : owned) {
                Object.assign(record, { subjectHashes: [], data: undefined, time: 0 });
            }
            return owned.map(({ name, home }) => ({ name, home }));
        },
        findSpent: async (home, until, limit) => [...offloads.values()]
            .filter((record) => record.home === home && record.time <= until)
            .slice(0, limit)
            .map(({ name }) => name),
        async remove(names) {
            for (const name of names)
                offloads.delete(name);
        },
    };
}

// The memory store's records. No method awaits anything, so each change is atomic.
class Tables {
    #idsByHash;
    #lastLetterId;
    constructor(now) {
        this.now = now;
        this.jobs = new Map();
        /** Steps by their job's key, and then by name. */
        this.steps = new Map();
        this.letters = new Map();
        this.pulses = new Map();
        this.offloads = new Map();
        this.contents = new Map();
        this.payloads = new Map();
        /** When each tombstone was left, by its hash. */
        this.tombstones = new Map();
        this.trail = [];
        this.#idsByHash = new Map();
        this.#lastLetterId = 0;
    }
    read({ key = '', steps, letterId = '', lettersAt, tombstones = [], newLetter }) {
        const now = this.now();
        const atPlaces = (lettersAt?.hashes ?? [])
            .flatMap((hash) => this.#withHash(hash))
            .filter(({ consumer }) => lettersAt?.consumers.includes(consumer));
        const times = tombstones.flatMap((hash) => this.tombstones.get(hash) ?? []);
        return {
            now,
            job: this.jobs.get(key),
            steps: steps ? [...(this.steps.get(key)?.values() ?? [])] : undefined,
            letters: atPlaces.concat(this.letters.get(letterId) ?? []),
            erasedAt: times.length > 0 ? Math.max(...times) : undefined,
            newLetter: newLetter ? { id: String(++this.#lastLetterId), createdAt: now } : undefined,
        };
    }
    write(change) {
        if (!this.#isCurrent(change))
            return undefined;
        const now = this.now();
        const { job, step, letter, event, forgets } = change;
        // Nothing here can be rolled back, so every copy is made before the first record is written.
        const newJob = job?.after && jobAt(job.after, now);
        const newStep = step && stepAt(step, now);
        const newLetter = letter && this.#letterAfter(letter, now);
        const entry = event && entryOf(event, now);
        if (forgets)
            this.#forget(change);
        if (newJob)
            this.jobs.set(newJob.key, newJob);
        if (newJob && newStep) {
            const steps = this.steps.get(newJob.key) ?? new Map();
            this.steps.set(newJob.key, steps.set(newStep.name, newStep));
        }
        if (newLetter)
            this.#putLetter(newLetter.record, newLetter.content);
        else if (letter?.before)
            this.#removeLetter(letter.before);
        if (entry)
            this.trail.push(entry);
        return now;
    }
    #withHash(hash) {
        return [...(this.#idsByHash.get(hash) ?? [])].flatMap((id) => this.letters.get(id) ?? []);
    }
    #isCurrent({ job, letter, unlessErased }) {
        const key = (job?.before ?? job?.after)?.key;
        if (key !== undefined && this.jobs.get(key)?.revision !== job?.before?.revision)
            return false;
        const erasures = unlessErased && this.read(unlessErased);
        if (erasures?.erasedAt !== undefined || erasures?.letters?.length)
            return false;
        const { consumer, hash, reason } = letter?.before ?? letter?.after ?? {};
        const stored = this.#withHash(hash ?? '').find((other) => other.consumer === consumer && other.reason === reason);
        return stored?.revision === letter?.before?.revision;
    }
    /** Copies of the letter and its content as the change leaves them, unless it removes them. */
    #letterAfter({ after, content, correctedBody }, now) {
        if (!after)
            return undefined;
        // Other stores keep `resend` as JSON, and a transport expects it back in that form.
        const resend = after.resend && JSON.parse(JSON.stringify(after.resend));
        const kept = content ?? this.contents.get(after.id);
        return {
            record: structuredClone({ ...letterAt(after, now), resend }),
            content: copyOf({ ...kept, ...(correctedBody && { correctedBody }) }),
        };
    }
    #putLetter(letter, content) {
        const { id, hash } = letter;
        this.letters.set(id, letter);
        this.contents.set(id, content);
        this.#idsByHash.set(hash, (this.#idsByHash.get(hash) ?? new Set()).add(id));
    }
    #removeLetter({ id, hash }) {
        const ids = this.#idsByHash.get(hash) ?? new Set();
        for (const records of [this.letters, this.contents, ids])
            records.delete(id);
        if (ids.size === 0)
            this.#idsByHash.delete(hash);
        this.trail = this.trail.filter(({ event, jobKey = '' }) => event.deadLetterId !== id || this.jobs.has(jobKey));
    }
    #forget({ job, letter, forgets }) {
        const key = forgets === 'job' ? job?.after?.key : undefined;
        if (key !== undefined)
            this.steps.delete(key);
        for (const entry of this.trail) {
            const { messageId, step, resolvedAs, ...kept } = entry.event;
            if (key ? entry.jobKey === key : kept.deadLetterId === letter?.before?.id)
                entry.event = kept;
        }
    }
}
function entryOf({ consumer, jobKey, ...details }, now) {
    return { consumer, jobKey, event: compact({ at: new Date(now), ...details }) };
}
function copyOf({ body, correctedBody, ...words }) {
    const [first, second] = [body, correctedBody].map((bytes) => bytes && Buffer.from(bytes));
    return { ...words, body: first, correctedBody: second };
}

/**
 * Makes a store that keeps its records in memory, for tests. It does not support `ctx.transaction`.
 */
function memoryStore(options = {}) {
    optionalObject(options, "memoryStore's options", '{ now: () => time }');
    // Date.now is looked up at each call, so that fake timers move this clock too.
    const { now = () => Date.now(), ...rest } = options;
    refuseUnknown(rest, 'memoryStore');
    optionalFunction(now, 'now');
    return createStore(memoryAdapter(new Tables(() => Number(now()))));
}
function memoryAdapter(tables) {
    const { now, jobs, tombstones, payloads, pulses } = tables;
    return {
        read: async (wanted) => wanted.map((one) => tables.read(one)),
        write: async (changes) => changes.map((change) => tables.write(change)),
        payloads: payloadRecords(tables),
        offloads: offloadRecords(tables),
        pulses: {
            put: async (id, text) => void pulses.set(id, { id, text, at: now() }),
            list: async () => ({ now: now(), pulses: [...pulses.values()] }),
            remove: async (ids) => void remove(pulses, ({ id }) => ids.includes(id)),
        },
        migrate: async () => [],
        probe: async () => { },
        findJobs: async (query) => findJobs(tables, query),
        findLetters: async (selection, page) => findLetters(tables, selection, page),
        findLetterIds: async (selection) => findLetters(tables, selection, EVERY_OPEN).map(({ id }) => id),
        async findMentions(text) {
            const matchingEvents = tables.trail.filter(({ event }) => event.messageId === text);
            const mentions = ({ key, message }) => Object.values(message.identifiers).map(String).includes(text) ||
                matchingEvents.some(({ jobKey }) => jobKey === key);
            return [...jobs.values()]
                .filter(mentions)
                .map(({ key }) => key)
                .reverse();
        },
        groupLetters: async (selection) => groupsOf(findLetters(tables, selection, EVERY_OPEN)),
        readContents: async (ids) => ids.map((id) => copyOf(tables.contents.get(id) ?? {})),
        async readTrail(of) {
            const entries = tables.trail.filter(({ jobKey, event }) => 'id' in of ? event.deadLetterId === of.id : jobKey === of.jobKey);
            return structuredClone(entries.map(({ event }) => event));
        },
        status: async (query) => status(tables, query),
        outcomes: async (query) => outcomes(tables, query),
        async leaveTombstone(hash) {
            tombstones.set(hash, now());
            // Wait for the next millisecond. A test may publish at once, and a message from the same
            // millisecond would count as published before the erasure.
            Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        },
        async removeJobs(given) {
            const unchanged = given.filter(({ key, revision }) => jobs.get(key)?.revision === revision);
            const keys = new Set(unchanged.map(({ key }) => key));
            for (const { key } of unchanged)
                for (const records of [jobs, tables.steps])
                    records.delete(key);
            tables.trail = tables.trail.filter(({ jobKey }) => !keys.has(jobKey));
            return keys.size;
        },
        async removeExpired({ tombstonesMs }) {
            remove(tombstones, (leftAt) => leftAt <= now() - tombstonesMs);
            return remove(payloads, ({ expiresAt }) => expiresAt <= now());
        },
    };
}
function remove(records, isPast) {
    return [...records].filter(([key, record]) => isPast(record) && records.delete(key)).length;
}
function payloadRecords({ payloads, now }) {
    return {
        async put(keyHash, content, ttlMs) {
            const known = payloads.get(keyHash);
            const payload = known && known.expiresAt > now() ? known : { content, expiresAt: now() + ttlMs };
            payloads.set(keyHash, payload);
            return { content: payload.content, expiresAt: new Date(payload.expiresAt) };
        },
        async get(keyHash) {
            const payload = payloads.get(keyHash);
            return payload && { content: payload.content, hasExpired: payload.expiresAt <= now() };
        },
        async erase(subjectHash, isDryRun) {
            const own = [...payloads.values()].filter(({ content }) => content?.subjectHash === subjectHash);
            for (const payload of isDryRun ? [] : own)
                payload.content = undefined;
            return own.length;
        },
    };
}
function findJobs({ jobs }, query) {
    if ('subjectHash' in query) {
        const own = [...jobs.values()].filter(({ message }) => message.subjectHashes.includes(query.subjectHash));
        return own.reverse().slice(0, query.limit);
    }
    if ('waitingOf' in query) {
        const isWanted = (job) => job.consumer === query.waitingOf && job.state === 'waiting';
        return [...jobs.values()]
            .filter(isWanted)
            .sort((a, b) => a.dueAt - b.dueAt)
            .slice(0, query.limit);
    }
    const { createdUntil, after, limit } = query;
    const byAge = (a, b) => a.createdAt - b.createdAt || a.key.localeCompare(b.key);
    const isNext = (job) => job.createdAt <= createdUntil && (!after || byAge(job, after) > 0);
    return [...jobs.values()].filter(isNext).sort(byAge).slice(0, limit);
}
function findLetters({ letters }, selection, page) {
    const { state, after, limit } = page;
    const order = (a, b) => (Number(a) - Number(b)) * (page.isNewestFirst ? -1 : 1);
    return [...letters.values()]
        .filter((letter) => (state === 'any' || letter.state === state) && isSelected(letter, selection))
        .filter(({ id }) => after === undefined || order(id, after) > 0)
        .sort((a, b) => order(a.id, b.id))
        .slice(0, limit);
}
function status(tables, { consumer: wanted, overdueAfterMs }) {
    const sheet = new StatusSheet();
    for (const job of [...tables.jobs.values()].sort((a, b) => a.dueAt - b.dueAt)) {
        const tally = sheet.of(job.consumer);
        tally.jobs[job.state]++;
        if (!isUnfinished(job) || job.dueAt >= tables.now() - overdueAfterMs)
            continue;
        if (tally.overdue++ >= MOST_OVERDUE_SHOWN)
            continue;
        const { key: jobKey, message, state, dueAt } = job;
        tally.oldestOverdue.push({
            jobKey,
            identifiers: { ...message.identifiers },
            state,
            dueAt: new Date(dueAt),
        });
    }
    for (const { consumer, state } of tables.letters.values()) {
        if (state === 'open')
            sheet.of(consumer).openDeadLetters++;
    }
    for (const { consumer, event } of tables.trail) {
        const { version, at } = event;
        if (version === undefined)
            continue;
        const tally = sheet.of(consumer);
        const others = tally.versions.filter((seen) => seen.version !== version);
        const versions = [...others, { version, lastSeenAt: new Date(at) }];
        tally.versions = versions.sort((a, b) => a.version - b.version);
    }
    return sheet.byName().filter(({ consumer }) => (wanted ?? consumer) === consumer);
}
function outcomes({ trail }, query) {
    return trail.flatMap(({ consumer, event: record }) => {
        const event = OUTCOME_EVENTS.find((name) => name === record.event);
        const step = Math.floor((record.at.getTime() - query.since) / query.stepMs);
        const isWanted = (query.consumer ?? consumer) === consumer && step >= 0 && step < query.steps;
        return event && isWanted ? { event, step, count: 1 } : [];
    });
}

export { Tables, memoryAdapter, memoryStore };
