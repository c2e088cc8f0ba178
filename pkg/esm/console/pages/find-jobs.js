// One search box for a subject, the values of a key, or a hashed key.
import { anyJson } from '../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../index.js';
import { keyReadings } from '../../store/wording.js';
import { button, card, field, hiddenFields, notice, stateBadge } from '../components.js';
import { address, counted, html, verbatim } from '../markup.js';
import { letterTable } from './causes.js';
import { JOB_KEY, jobLink, verdict } from './job.js';
import { timeline } from './timeline.js';
const MOST_JOBS = 25;
const OPEN_TIMELINES = 3;
/** Each word that looks like a number doubles the keys to look up. */
const MOST_WORDS = 5;
export async function findJobs(visit) {
    const text = visit.query.q?.trim() ?? '';
    const form = html `<form class="fields" role="search">
${hiddenFields({ page: 'jobs' })}
${field('Subject, key or job key', html `<input type="search" name="q" value="${verbatim(text)}" required autocapitalize="off" ${text === '' && 'autofocus'}>`, 'wide')}
<button class="button primary">Find</button>
</form>`;
    const page = { title: 'Find a job', section: 'jobs' };
    if (text === '') {
        const help = html `<p class="quiet">A subject is whom a job is about, such as <code>customer_0042</code>. For a key, give its values in the contract's order, with spaces between or as JSON: <code>["customer 42", 7]</code>.</p>`;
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
        : `${counted(jobs.length, 'job')}, the newest first.`;
    // A subject may have payloads, or messages in an outbox, and no job.
    const maybeSubject = ofSubject.length > 0 || ofKey.length === 0;
    return {
        ...page,
        actions: operator.act &&
            maybeSubject &&
            button(address('erase', { subject: text }), 'Erase this subject…', 'danger'),
        content: [
            form,
            jobs.length > 0 ? html `<p class="quiet">${found}</p>` : noJob(),
            jobs.map(jobCard),
            letters.length > 0 && card("This subject's dead letters", letterTable(letters)),
        ],
    };
}
async function byKey({ store }, text) {
    const consumers = await store.health({ newestJobs: 1 });
    const found = [JOB_KEY.test(text) ? await store.history({ jobKey: text }) : undefined];
    // One key at a time, since the application shares these connections.
    for (const key of keysMeantBy(text)) {
        found.push(...(await Promise.all(consumers.map(({ consumer }) => store.history({ consumer, key })))));
    }
    return found.filter((job) => job !== undefined);
}
function keysMeantBy(text) {
    const json = tryDecodeForConsume(text, anyJson);
    if (json.ok && Array.isArray(json.value))
        return [json.value];
    const words = text.split(/,?\s+/);
    const isList = words.length > 1 && words.length <= MOST_WORDS;
    return [...keyReadings([text]), ...(isList ? keyReadings(words) : [])];
}
function jobCard(job, at) {
    return card(jobLink(job), html `<div class="inset">${verdict(job)}</div>
<details ${at < OPEN_TIMELINES && 'open'}><summary>Timeline</summary>${timeline(job.events)}</details>`, html `<div class="row"><bdi class="quiet">${job.consumer}</bdi> ${stateBadge(job.state)}</div>`);
}
function noJob() {
    return notice('warn', html `<p><b>No worker has a record of such a job.</b> One of these is why:</p>
<ul>
<li>It was never published. See the producer's audit records.</li>
<li>It is still in the broker's queue, or in an <a href="${address('overview')}">outbox</a>.</li>
<li>It arrived unreadable, and is a <a href="${address('dead-letters')}">dead letter</a> with no key.</li>
<li>It was pruned, or its subject was erased.</li>
</ul>`);
}
