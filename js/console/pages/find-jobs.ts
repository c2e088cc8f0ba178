// The search page. Its one box takes a subject, the values of a key, a hashed job key, a single
// value or a message id.
import type { JobHistory } from '../../store/history.js';
import { JOBS_SEARCHED, type SearchResult } from '../../store/search.js';
import { button, card, field, hiddenFields, notice, pager, stateBadge } from '../components.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, counted, figure, html, timeAndAge, verbatim } from '../markup.js';
import { offsetIn, type Visit } from '../visit.js';
import { letterLink, letterTable } from './causes.js';
import { jobLink, verdict } from './job.js';
import { timeline } from './timeline.js';

const PAGE_SIZE = 25;
const OPEN_TIMELINES = 3;

const FOUND_AS = {
  subject: 'of this subject',
  key: 'with this key',
  mention: 'with this as one value, or as the id of a message',
};

export async function findJobs({ store, operator, query }: Visit): Promise<ConsolePage> {
  const form = (text: string) => html`<form class="fields" role="search">
${hiddenFields({ page: 'jobs' })}
${field('Subject, key, job key or message id', html`<input type="search" name="q" value="${verbatim(text)}" required autocapitalize="off" ${text === '' && 'autofocus'}>`, 'wide')}
<button class="button primary">Find</button>
</form>`;
  const page = { title: 'Find a job', section: 'jobs' } as const;
  const { q: typed = '' } = query;
  if (typed.trim() === '') {
    const help = html`<p class="quiet">A subject is whom a job is about, such as <code>customer_0042</code>. For a key, give its values in the contract's order, with spaces between or as JSON: <code>["customer 42", 7]</code>.</p>`;
    return { ...page, content: [form(''), help] };
  }

  const offset = offsetIn(query);
  const options = { offset, limit: PAGE_SIZE, result: operator.readBodies };
  // A space around the text was usually pasted by accident, but a subject may have one too.
  const exact = await store.search(typed, options);
  const text = exact.foundAs ? typed : typed.trim();
  const found = text === typed ? exact : await store.search(text, options);
  const { foundAs, jobs, total, deadLetters } = found;
  // Offer erasure even if nothing was found, because a subject may have only stored payloads.
  const maybeSubject = foundAs === 'subject' || foundAs === undefined;
  return {
    ...page,
    actions:
      operator.act &&
      maybeSubject &&
      button(address('erase', { subject: text }), 'Erase this subject…', 'danger'),
    content: [
      form(text),
      foundAs === undefined ? notFoundNotice() : joblessNotices(found),
      foundAs &&
        total > 0 &&
        html`<p class="quiet">${counted(total, 'job')} ${FOUND_AS[foundAs]}${total > 1 && ': the unfinished first, and then the newest'}.</p>`,
      jobs.map(jobCard),
      pager('jobs', { q: text }, { offset, size: PAGE_SIZE, total }),
      foundAs &&
        deadLetters.length > 0 &&
        card(`Dead letters ${FOUND_AS[foundAs]}`, letterTable(deadLetters)),
    ],
  };
}

function jobCard(job: JobHistory, at: number): Content {
  return card(
    jobLink(job),
    html`<div class="inset">${verdict(job)}</div>
<details ${at < OPEN_TIMELINES && 'open'}><summary>Timeline</summary>${timeline(job.events)}</details>`,
    html`<div class="row"><bdi class="quiet">${job.consumer}</bdi> ${stateBadge(job.state)}</div>`,
  );
}

/**
 * Notices about messages that have no job: erased ones, those in an outbox, and those without a
 * readable key.
 */
function joblessNotices({ erasedAt, inOutbox, deadLetters }: SearchResult): Content {
  const keyless = deadLetters.filter(({ jobKey, state }) => !jobKey && state === 'open');
  return [
    erasedAt &&
      notice(
        'plain',
        html`<b>This subject was erased</b> at ${timeAndAge(erasedAt)}. Its earlier records are gone, and a message that was published before then runs nothing.`,
      ),
    inOutbox > 0 &&
      notice(
        'warn',
        html`<b>In an outbox:</b> ${counted(inOutbox, 'message')} of this subject. No broker has had ${inOutbox > 1 ? 'them' : 'it'} yet. <a href="${address('overview')}#outboxes">See the outboxes</a>`,
      ),
    keyless.length > 0 &&
      notice(
        'bad',
        html`<b>Refused before it became a job,</b> since its key could not be read: dead letter ${keyless.map(({ id }) => [letterLink(id), ' '])}`,
      ),
  ];
}

function notFoundNotice(): Content {
  return notice(
    'warn',
    html`<p><b>The store has no record of this.</b> It is no subject, key or job key, it waits in no outbox, and no erasure is on record. Nor is it a value or a message id of the newest ${figure(JOBS_SEARCHED)} jobs.</p>
<p>So no worker has read such a message, or its records were pruned. The producer's audit records say whether it was published. If it was, it is still in the broker, or it arrived unreadable and is among the <a href="${address('dead-letters')}">dead letters</a>.</p>`,
  );
}
