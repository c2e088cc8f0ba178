"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.memoryStore = memoryStore;
exports.memoryAdapter = memoryAdapter;
const options_js_1 = require("../../../options.js");
const cause_js_1 = require("../../../store/cause.js");
const dead_letters_js_1 = require("../../../store/dead-letters.js");
const outcomes_js_1 = require("../../../store/outcomes.js");
const status_js_1 = require("../../../store/status.js");
const store_js_1 = require("../../../store/store.js");
const stored_js_1 = require("../../../store/stored.js");
const tables_js_1 = require("./tables.js");
/** A whole store in this process's memory, for tests. It has no `ctx.transaction`. */
function memoryStore(options = {}) {
    (0, options_js_1.optionalObject)(options, "memoryStore's options", '{ now: () => time }');
    // Date.now is looked up at each call, so that fake timers move this clock too.
    const { now = () => Date.now(), ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'memoryStore');
    (0, options_js_1.optionalFunction)(now, 'now');
    return (0, store_js_1.createStore)(memoryAdapter(new tables_js_1.Tables(() => Number(now()))));
}
function memoryAdapter(tables) {
    const { now, jobs, tombstones, payloads } = tables;
    return {
        read: async (wanted) => wanted.map((one) => tables.read(one)),
        write: async (changes) => changes.map((change) => tables.write(change)),
        payloads: payloadRecords(tables),
        migrate: async () => [],
        probe: async () => { },
        findJobs: async (query) => findJobs(tables, query),
        findLetters: async (selection, page) => findLetters(tables, selection, page),
        groupLetters: async (selection) => (0, cause_js_1.groupsOf)(findLetters(tables, selection, dead_letters_js_1.EVERY_OPEN)),
        readContents: async (ids) => ids.map((id) => (0, tables_js_1.copyOf)(tables.contents.get(id) ?? {})),
        async readTrail(of) {
            const entries = tables.trail.filter(({ jobKey, event }) => 'id' in of ? event.deadLetterId === of.id : jobKey === of.jobKey);
            return structuredClone(entries.map(({ event }) => event));
        },
        status: async (query) => status(tables, query),
        outcomes: async (query) => outcomes(tables, query),
        async leaveTombstone(hash) {
            tombstones.set(hash, now());
            // A test may publish at once, and within this millisecond that would count as before.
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
    const { createdUntil, after, limit } = query;
    const byAge = (a, b) => a.createdAt - b.createdAt || a.key.localeCompare(b.key);
    const isNext = (job) => job.createdAt <= createdUntil && (!after || byAge(job, after) > 0);
    return [...jobs.values()].filter(isNext).sort(byAge).slice(0, limit);
}
function findLetters({ letters }, selection, page) {
    const { state, after, limit } = page;
    const order = (a, b) => (Number(a) - Number(b)) * (page.isNewestFirst ? -1 : 1);
    return [...letters.values()]
        .filter((letter) => (state === 'any' || letter.state === state) && (0, cause_js_1.isSelected)(letter, selection))
        .filter(({ id }) => after === undefined || order(id, after) > 0)
        .sort((a, b) => order(a.id, b.id))
        .slice(0, limit);
}
function status(tables, { consumer: wanted, overdueAfterMs }) {
    const sheet = new status_js_1.StatusSheet();
    for (const job of [...tables.jobs.values()].sort((a, b) => a.dueAt - b.dueAt)) {
        const tally = sheet.of(job.consumer);
        tally.jobs[job.state]++;
        if (!(0, stored_js_1.isUnfinished)(job) || job.dueAt >= tables.now() - overdueAfterMs)
            continue;
        if (tally.overdue++ >= status_js_1.MOST_OVERDUE_SHOWN)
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
        const event = outcomes_js_1.OUTCOME_EVENTS.find((name) => name === record.event);
        const step = Math.floor((record.at.getTime() - query.since) / query.stepMs);
        const isWanted = (query.consumer ?? consumer) === consumer && step >= 0 && step < query.steps;
        return event && isWanted ? { event, step, count: 1 } : [];
    });
}
