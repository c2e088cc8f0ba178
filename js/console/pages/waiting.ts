// The jobs that wait for another attempt, by the error that made them wait.
import { checkName } from '../../options.js';
import type { JobHistory } from '../../store/history.js';
import { causeOfWaiting } from '../../store/verdict.js';
import { errorText } from '../../store/wording.js';
import { card, code, emptyNote, pager, table, tally } from '../components.js';
import type { ConsolePage } from '../layout.js';
import { address, counted, figure, html, timeAndAge } from '../markup.js';
import { checked } from '../refusal.js';
import { offsetIn, type Visit } from '../visit.js';
import { jobLink } from './job.js';

const PAGE_SIZE = 50;

export async function waiting({ store, query }: Visit): Promise<ConsolePage> {
  if (query.consumer !== undefined)
    checked(() => checkName(query.consumer as string, 'A consumer'));
  const offset = offsetIn(query);
  const all = (await store.health({ consumer: query.consumer })).filter((one) => one.waiting > 0);
  const page = { title: 'Waiting to retry', section: 'overview' } as const;
  if (all.length === 0) return { ...page, content: card('Jobs', emptyNote('No job is waiting.')) };
  if (all.length > 1) {
    const counts = table(all, [
      { label: 'Consumer', cell: ({ consumer }) => consumer },
      {
        label: 'Waiting',
        kind: 'number',
        cell: (one) => tally(one.waiting, address('waiting', { consumer: one.consumer })),
      },
    ]);
    return { ...page, content: card('By consumer', counts) };
  }

  const [{ consumer, waiting: total }] = all;
  const jobs = await store.waitingJobs(consumer, { offset, limit: PAGE_SIZE });
  const byCause = new Map<string, JobHistory[]>();
  for (const job of jobs) byCause.set(causeOf(job), [...(byCause.get(causeOf(job)) ?? []), job]);
  const groups = [...byCause].sort(([, a], [, b]) => b.length - a.length);
  return {
    ...page,
    heading: html`Waiting to retry <span class="quiet">${figure(total)} of <bdi>${consumer}</bdi></span>`,
    content: [
      groups.map(([cause, ofCause]) =>
        card(
          html`${code(cause)} <span class="quiet">${counted(ofCause.length, 'job')}</span>`,
          table(ofCause, [
            { label: 'Job', cell: jobLink },
            { label: 'Attempts', kind: 'number', cell: (job) => job.attempts },
            { label: 'Due', kind: 'number', cell: ({ dueAt }) => dueAt && timeAndAge(dueAt) },
          ]),
        ),
      ),
      pager('waiting', { consumer }, { offset, size: PAGE_SIZE, total }),
    ],
  };
}

function causeOf(job: JobHistory): string {
  return errorText(causeOfWaiting(job)?.error) ?? job.reason ?? 'Redriven';
}
