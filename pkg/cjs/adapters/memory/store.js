"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.memoryStore = memoryStore;
exports.memoryAdapter = memoryAdapter;
const options_js_1 = require("../../options.js");
const outcomes_js_1 = require("../../store/outcomes.js");
const status_js_1 = require("../../store/status.js");
const store_js_1 = require("../../store/store.js");
const dead_letters_js_1 = require("./dead-letters.js");
const jobs_js_1 = require("./jobs.js");
const removal_js_1 = require("./removal.js");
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
    return {
        jobs: new jobs_js_1.MemoryJobs(tables),
        deadLetters: (0, dead_letters_js_1.deadLetterRecords)(tables),
        payloads: payloadRecords(tables),
        migrate: async () => [],
        history: async (key) => history(tables, (0, tables_js_1.hex)(key)),
        subjectHistory: async (subjectHash, limit) => subjectHistory(tables, (0, tables_js_1.hex)(subjectHash), limit),
        status: async (query) => status(tables, query),
        outcomes: async (query) => outcomes(tables, query),
        erase: async (command) => (0, removal_js_1.erase)(tables, command),
        prune: async (command) => (0, removal_js_1.prune)(tables, command),
    };
}
function payloadRecords({ payloads, now }) {
    return {
        async put(keyHash, content, ttlMs) {
            const known = payloads.get((0, tables_js_1.hex)(keyHash));
            const payload = known && known.expiresAt > now() ? known : { content, expiresAt: now() + ttlMs };
            payloads.set((0, tables_js_1.hex)(keyHash), payload);
            return { content: payload.content, expiresAt: new Date(payload.expiresAt) };
        },
        async get(keyHash) {
            const payload = payloads.get((0, tables_js_1.hex)(keyHash));
            return payload && { content: payload.content, hasExpired: payload.expiresAt <= now() };
        },
    };
}
function history(tables, jobKey) {
    const trail = tables.trail.filter((entry) => entry.jobKey === jobKey);
    const events = structuredClone(trail.map(({ event }) => event));
    const job = tables.jobs.get(jobKey);
    if (job) {
        const { consumer, state, reason, version, attempts, deadLetterId } = job;
        const steps = (0, dead_letters_js_1.stepsInOrder)(job).map(([name, step]) => (0, tables_js_1.compact)({
            name,
            startedAt: new Date(step.startedAt),
            finishedAt: step.finishedAt === undefined ? undefined : new Date(step.finishedAt),
            state: (0, tables_js_1.isUncertain)(step)
                ? 'uncertain'
                : step.finishedAt === undefined
                    ? 'not-performed'
                    : 'done',
        }));
        const dueAt = (0, jobs_js_1.isUnfinished)(job) ? new Date(job.dueAt) : undefined;
        const identifiers = { ...job.identifiers };
        const facts = { consumer, jobKey, identifiers, state, reason, version, attempts, dueAt };
        return (0, tables_js_1.compact)({ ...facts, deadLetterId, steps, events });
    }
    const [letter] = [...tables.letters.values()]
        .filter((candidate) => candidate.jobKey === jobKey)
        .sort((a, b) => b.lastSeenAt - a.lastSeenAt);
    if (!letter)
        return undefined;
    const { consumer, reason, version, id: deadLetterId } = letter;
    const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
    const facts = {
        consumer,
        jobKey,
        identifiers: { ...letter.personal.identifiers },
        reason,
        version,
    };
    return (0, tables_js_1.compact)({ ...facts, state, attempts: 0, deadLetterId, steps: [], events });
}
function subjectHistory(tables, subject, limit = Infinity) {
    const jobs = [...tables.jobs.values()].filter((job) => job.subjects.includes(subject));
    const ofLetters = [...tables.letters.values()].flatMap((letter) => {
        const { jobKey: key, createdAt } = letter;
        if (!key || !(0, tables_js_1.subjectsOf)(letter).includes(subject))
            return [];
        return tables.jobs.get(key) ?? { key, createdAt };
    });
    const oldestFirst = [...jobs, ...ofLetters].sort((a, b) => a.createdAt - b.createdAt);
    return [...new Set(oldestFirst.map(({ key }) => key))]
        .slice(-limit)
        .flatMap((key) => history(tables, key) ?? []);
}
function status(tables, { consumer: wanted, overdueAfterMs }) {
    const sheet = new status_js_1.StatusSheet();
    for (const job of [...tables.jobs.values()].sort((a, b) => a.dueAt - b.dueAt)) {
        const tally = sheet.of(job.consumer);
        tally.jobs[job.state]++;
        if (!(0, jobs_js_1.isUnfinished)(job) || job.dueAt >= tables.now() - overdueAfterMs)
            continue;
        if (tally.overdue++ >= status_js_1.MOST_OVERDUE_SHOWN)
            continue;
        const { key: jobKey, identifiers, state, dueAt } = job;
        tally.oldestOverdue.push({
            jobKey,
            identifiers: { ...identifiers },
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
