// What became of one job, in a sentence and attempt by attempt.
import { inspect } from 'node:util';
import type { JobHistory } from '../../store/history.js';
import { verdictOf } from '../../store/verdict.js';
import { card, code, facts, identifiers, notice, stateBadge, table } from '../components.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, type Html, html, multiline, time, timeAndAge } from '../markup.js';
import { PageRefusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { timeline } from './timeline.js';

const JOB_KEY = /^[0-9a-f]{64}$/i;

export function jobLink({
  jobKey,
  identifiers: values,
}: Pick<JobHistory, 'jobKey' | 'identifiers'>): Html {
  return html`<a href="${address('job', { key: jobKey })}">${identifiers(values) ?? code(jobKey.slice(0, 12))}</a>`;
}

export async function job({ store, operator, query: { key = '' } }: Visit): Promise<ConsolePage> {
  const found =
    JOB_KEY.test(key) && (await store.history({ jobKey: key }, { result: operator.readBodies }));
  if (!found)
    throw new PageRefusal(404, 'There is no record of such a job. It may have been pruned.');
  const { consumer } = found;
  return {
    title: 'Job',
    heading: html`Job ${stateBadge(found.state)}`,
    section: 'jobs',
    content: [
      verdict(found),
      card(
        'Details',
        facts({
          Job: identifiers(found.identifiers),
          Consumer: html`<a href="${address('overview', { consumer })}">${consumer}</a>`,
          Attempts: found.attempts,
          Version: found.version,
          Due: found.dueAt && timeAndAge(found.dueAt),
          'Job key': code(found.jobKey),
        }),
      ),
      found.steps.length > 0 && card('Steps', steps(found)),
      card('Timeline', timeline(found.events)),
    ],
  };
}

export function steps(history: JobHistory): Content {
  return table(history.steps, [
    { label: 'Step', cell: ({ name }) => name },
    { label: 'State', kind: 'short', cell: ({ state }) => stateBadge(state) },
    { label: 'Begun', kind: 'short', cell: ({ startedAt }) => time(startedAt) },
    { label: "Provider's key", needsLabel: true, cell: ({ key }) => code(key) },
  ]);
}

const LONGEST_RESULT = 2_000;

/**
 * A summary of what became of a job. It includes the job's result if the history was read with it.
 */
export function verdict(history: JobHistory): Html {
  const { tone, headline, sentences } = verdictOf(history, Date.now());
  const { consumer, dueAt, result } = history;
  const letterLink = (id: string) =>
    html` <a href="${address('dead-letter', { id })}">Open dead letter ${id}</a>`;
  const returned = result !== undefined && inspect(result, { depth: 6 }).slice(0, LONGEST_RESULT);
  return notice(tone, [
    html`<b>${headline}</b>`,
    sentences.map(({ text, deadLetterId }) => [
      ' ',
      text,
      deadLetterId && letterLink(deadLetterId),
    ]),
    dueAt &&
      html` <a href="${address('overview', { consumer })}">See how its workers are doing</a>`,
    returned && html`<pre>It returned ${multiline(returned)}</pre>`,
  ]);
}
