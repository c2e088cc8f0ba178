"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.findJobs = findJobs;
// One search box for a subject, the values of a key, or a hashed key.
const built_in_js_1 = require("../../boundary/contract/built-in.js");
const index_js_1 = require("../../index.js");
const wording_js_1 = require("../../store/wording.js");
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const causes_js_1 = require("./causes.js");
const job_js_1 = require("./job.js");
const timeline_js_1 = require("./timeline.js");
const MOST_JOBS = 25;
const OPEN_TIMELINES = 3;
/** Each word that looks like a number doubles the keys to look up. */
const MOST_WORDS = 5;
async function findJobs(visit) {
    const text = visit.query.q?.trim() ?? '';
    const form = (0, markup_js_1.html) `<form class="fields" role="search">
${(0, components_js_1.hiddenFields)({ page: 'jobs' })}
${(0, components_js_1.field)('Subject, key or job key', (0, markup_js_1.html) `<input type="search" name="q" value="${(0, markup_js_1.verbatim)(text)}" required autocapitalize="off" ${text === '' && 'autofocus'}>`, 'wide')}
<button class="button primary">Find</button>
</form>`;
    const page = { title: 'Find a job', section: 'jobs' };
    if (text === '') {
        const help = (0, markup_js_1.html) `<p class="quiet">A subject is whom a job is about, such as <code>customer_0042</code>. For a key, give its values in the contract's order, with spaces between or as JSON: <code>["customer 42", 7]</code>.</p>`;
        return { ...page, content: [form, help] };
    }
    const { store, operator } = visit;
    const [ofSubject, ofKey, letters] = await Promise.all([
        store.subjectHistory(text, { limit: MOST_JOBS + 1 }),
        byKey(visit, text),
        store.deadLetters.list({ subject: text, state: 'any', order: 'newest', limit: MOST_JOBS }),
    ]);
    const newest = ofSubject.toReversed().slice(0, MOST_JOBS);
    const jobs = [...new Map([...ofKey, ...newest].map((job) => [job.jobKey, job])).values()];
    const isCut = ofSubject.length > MOST_JOBS;
    const found = isCut
        ? `The newest ${MOST_JOBS} jobs.`
        : `${(0, markup_js_1.counted)(jobs.length, 'job')}, the newest first.`;
    // A subject may have payloads, or messages in an outbox, and no job.
    const maybeSubject = ofSubject.length > 0 || ofKey.length === 0;
    return {
        ...page,
        actions: operator.act &&
            maybeSubject &&
            (0, components_js_1.button)((0, markup_js_1.address)('erase', { subject: text }), 'Erase this subject…', 'danger'),
        content: [
            form,
            jobs.length > 0 ? (0, markup_js_1.html) `<p class="quiet">${found}</p>` : noJob(),
            jobs.map(jobCard),
            letters.length > 0 && (0, components_js_1.card)("This subject's dead letters", (0, causes_js_1.letterTable)(letters)),
        ],
    };
}
async function byKey({ store }, text) {
    const consumers = await store.health({ newestJobs: 1 });
    const found = [job_js_1.JOB_KEY.test(text) ? await store.history({ jobKey: text }) : undefined];
    // One key at a time, since the application shares these connections.
    for (const key of keysMeantBy(text)) {
        found.push(...(await Promise.all(consumers.map(({ consumer }) => store.history({ consumer, key })))));
    }
    return found.filter((job) => job !== undefined);
}
function keysMeantBy(text) {
    const json = (0, index_js_1.tryDecodeForConsume)(text, built_in_js_1.anyJson);
    if (json.ok && Array.isArray(json.value))
        return [json.value];
    const words = text.split(/,?\s+/);
    const isList = words.length > 1 && words.length <= MOST_WORDS;
    return [...(0, wording_js_1.keyReadings)([text]), ...(isList ? (0, wording_js_1.keyReadings)(words) : [])];
}
function jobCard(job, at) {
    return (0, components_js_1.card)((0, job_js_1.jobLink)(job), (0, markup_js_1.html) `<div class="inset">${(0, job_js_1.verdict)(job)}</div>
<details ${at < OPEN_TIMELINES && 'open'}><summary>Timeline</summary>${(0, timeline_js_1.timeline)(job.events)}</details>`, (0, markup_js_1.html) `<div class="row"><bdi class="quiet">${job.consumer}</bdi> ${(0, components_js_1.stateBadge)(job.state)}</div>`);
}
function noJob() {
    return (0, components_js_1.notice)('warn', (0, markup_js_1.html) `<p><b>No worker has a record of such a job.</b> One of these is why:</p>
<ul>
<li>It was never published. See the producer's audit records.</li>
<li>It is still in the broker's queue, or in an <a href="${(0, markup_js_1.address)('overview')}">outbox</a>.</li>
<li>It arrived unreadable, and is a <a href="${(0, markup_js_1.address)('dead-letters')}">dead letter</a> with no key.</li>
<li>It was pruned, or its subject was erased.</li>
</ul>`);
}
