"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.prune = prune;
// Removes the records that are past their retention.
const options_js_1 = require("../options.js");
const desk_js_1 = require("./desk.js");
const THIRTY_DAYS_MS = 30 * 86_400_000;
async function prune(desk, retention = {}) {
    (0, options_js_1.optionalObject)(retention, 'retention', '{ jobsMs: 86_400_000 }');
    const { jobsMs = THIRTY_DAYS_MS, deadLettersMs = THIRTY_DAYS_MS, ...others } = retention;
    const { openDeadLettersMs, batchSize = 1000, ...rest } = others;
    (0, options_js_1.refuseUnknown)(rest, 'prune');
    (0, options_js_1.spanMs)(jobsMs, 'jobsMs', 0);
    (0, options_js_1.spanMs)(deadLettersMs, 'deadLettersMs', 0);
    if (openDeadLettersMs !== undefined)
        (0, options_js_1.spanMs)(openDeadLettersMs, 'openDeadLettersMs', 0);
    (0, options_js_1.wholeNumber)(batchSize, 'batchSize', 1, 1_000_000);
    const now = (await desk.ledger.read({})).now;
    const closed = ['redriven', 'discarded', 'erased'];
    let deadLetters = 0;
    for (const state of openDeadLettersMs === undefined ? closed : [...closed, 'open']) {
        const seenUntil = now - (state === 'open' ? openDeadLettersMs : deadLettersMs);
        // No letter was last seen before it was created, and a store finds that time quickly.
        for await (const page of desk.pages({ seenUntil, until: seenUntil + 1 }, state)) {
            const removed = await (0, desk_js_1.inChunks)(page, ({ id, jobKey, revision }) => desk.ledger.run({ type: 'pruneLetter', id, jobKey, revision }));
            deadLetters += removed.filter(Boolean).length;
        }
    }
    const jobs = await pruneJobs(desk, now - jobsMs, batchSize);
    const expiry = { tombstonesMs: jobsMs, countsMs: Math.max(jobsMs, deadLettersMs), batchSize };
    return { jobs, deadLetters, payloads: await desk.adapter.removeExpired(expiry) };
}
/** A job stays while a letter of its key can be redriven, since its steps say what was sent already. */
async function pruneJobs(desk, cutoff, limit) {
    let total = 0;
    for (let after;;) {
        const page = await desk.adapter.findJobs({ createdUntil: cutoff, after, limit });
        if (page.length === 0)
            return total;
        const old = page.filter(({ updatedAt, dueAt }) => Math.max(updatedAt, dueAt) <= cutoff);
        const open = await desk.letters({ jobKeys: old.map(({ key }) => key) }, 'open');
        const kept = new Set(open.map(({ jobKey }) => jobKey));
        total += await desk.adapter.removeJobs(old.filter(({ key }) => !kept.has(key)));
        after = page.at(-1);
    }
}
