"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.status = status;
exports.outcomes = outcomes;
// How the consumers are doing. It all comes from counts and indexes, and so is quick at any size.
const outcomes_js_1 = require("../../../store/outcomes.js");
const status_js_1 = require("../../../store/status.js");
const jobs_js_1 = require("./jobs.js");
const read_js_1 = require("./read.js");
const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
async function status(redis, query) {
    const [[{ now }], [consumers]] = await Promise.all([
        (0, read_js_1.read)(redis, [{}]),
        (0, read_js_1.call)(redis, [['SMEMBERS', 'consumers']]),
    ]);
    const cutoff = now - query.overdueAfterMs - 1;
    const sheet = new status_js_1.StatusSheet();
    for (const consumer of consumers.filter((name) => name && (query.consumer ?? name) === name)) {
        const [counts, oldest, ...sizes] = await (0, read_js_1.call)(redis, [
            ['HGETALL', `jobs:counts:${consumer}`],
            ['ZRANGEBYSCORE', `jobs:due:${consumer}`, '-inf', cutoff, 'LIMIT', 0, status_js_1.MOST_OVERDUE_SHOWN],
            ['ZCOUNT', `jobs:due:${consumer}`, '-inf', cutoff],
            ['ZCARD', `letters:open-of-consumer:${consumer}`],
            ['ZCARD', `versions:${consumer}`],
        ]);
        const [overdue, openDeadLetters, versions] = sizes.map(Number);
        if (counts.length + openDeadLetters + versions === 0)
            continue;
        const tally = Object.assign(sheet.of(consumer), { overdue, openDeadLetters });
        for (const [state, count] of (0, read_js_1.pairsOf)(counts))
            tally.jobs[state] = Number(count);
        for (const job of await (0, jobs_js_1.jobsWith)(redis, oldest)) {
            if (!job)
                continue;
            const { key: jobKey, message, state, dueAt } = job;
            tally.oldestOverdue.push({
                jobKey,
                identifiers: message.identifiers,
                state,
                dueAt: new Date(dueAt),
            });
        }
        if (!query.isBrief)
            tally.versions = await versionsOf(redis, consumer);
    }
    return sheet.byName();
}
/** Refused messages may bring any number of versions. */
async function versionsOf(redis, consumer) {
    const times = new Map();
    let cursor = '0';
    do {
        const [page] = await (0, read_js_1.call)(redis, [
            ['ZSCAN', `versions:${consumer}`, cursor, 'COUNT', 500],
        ]);
        for (const [version, at] of (0, read_js_1.pairsOf)(page[1]))
            times.set(Number(version), new Date(Number(at)));
        [cursor] = page;
    } while (cursor !== '0');
    return [...times]
        .sort(([a], [b]) => a - b)
        .map(([version, lastSeenAt]) => ({ version, lastSeenAt }));
}
/** An hour's hash counts each event for the hour, and as `<event>:<minute>` for each minute. */
async function outcomes(redis, query) {
    const { since, stepMs, steps } = query;
    const [first, last] = [since, since + steps * stepMs - 1].map((time) => Math.floor(time / HOUR_MS));
    const [all] = await (0, read_js_1.call)(redis, [['ZRANGEBYSCORE', 'outcomes', first, last]]);
    const names = all.filter((name) => [undefined, name.replace(/^\d+:/, '')].includes(query.consumer));
    const isHourly = since % HOUR_MS === 0 && stepMs % HOUR_MS === 0;
    const calls = names.map((name) => isHourly ? ['HMGET', `outcomes:${name}`, ...outcomes_js_1.OUTCOME_EVENTS] : ['HGETALL', `outcomes:${name}`]);
    return (await (0, read_js_1.call)(redis, calls, isHourly ? undefined : 20)).flatMap((reply, place) => {
        const minute = (Number.parseInt(names[place], 10) * HOUR_MS) / MINUTE_MS;
        const counts = isHourly
            ? outcomes_js_1.OUTCOME_EVENTS.map((event, at) => [`${event}:${minute}`, reply[at]])
            : (0, read_js_1.pairsOf)(reply);
        return counts.flatMap(([field, count]) => {
            const [event, at] = field.split(':');
            const step = Math.floor((Number(at) * MINUTE_MS - since) / stepMs);
            return step >= 0 && step < steps ? { event, step, count: Number(count) } : [];
        });
    });
}
