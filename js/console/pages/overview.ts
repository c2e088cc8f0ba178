// How every consumer is doing, or one.
import { checkName } from '../../options.js';
import type { OutcomeCounts } from '../../store/outcomes.js';
import type { ConsumerHealth } from '../../store/status.js';
import { runningNotices } from '../actions/progress.js';
import {
  badge,
  card,
  emptyNote,
  stateBadge,
  type Tone,
  table,
  tabs,
  tally,
} from '../components.js';
import { SPANS, spanOf } from '../filter.js';
import type { Page } from '../layout.js';
import { address, age, type Content, figure, html } from '../markup.js';
import { checked, Refusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { causeTable } from './causes.js';
import { jobLink } from './job.js';
import { plot } from './plot.js';

/** Minutes in a bar, and between two labels. */
const SCALES: Record<string, [number, number]> = {
  '1h': [1, 10],
  '24h': [20, 180],
  '7d': [120, 1440],
};
const MOST_CAUSES = 5;
const MOST_OVERDUE = 10;

export async function overview({ store, query, tasks }: Visit): Promise<Page> {
  const { consumer, within = '24h' } = query;
  if (consumer !== undefined) checked(() => checkName(consumer, 'A consumer'));
  const since = new Date(Date.now() - spanOf(within).ms);
  const [stepMs, tickMs] = SCALES[within].map((minutes) => minutes * 60_000);
  const [all, outcomes, causes] = await Promise.all([
    store.health({ consumer }),
    store.outcomes({ consumer, since, stepMs }),
    store.deadLetters.summary({ consumer }),
  ]);
  if (consumer !== undefined && all.length === 0) {
    throw new Refusal(404, `The store has no record of a consumer named ${consumer}.`);
  }
  const spans = tabs(
    'Span of time',
    [...SPANS.keys()].map((name) => [
      name,
      address('overview', { consumer, within: name }),
      name === within,
    ]),
  );
  const allCauses = html`<a href="${address('dead-letters', { consumer })}">All dead letters</a>`;
  return {
    title: consumer ?? 'Overview',
    heading: consumer && html`<bdi>${consumer}</bdi> ${healthBadge(all[0])}`,
    section: 'overview',
    content: [
      runningNotices(tasks),
      tiles(all, consumer),
      card(
        `Outcomes in the last ${spanOf(within).label}`,
        outcomesPlot(outcomes, stepMs, tickMs),
        spans,
      ),
      consumer === undefined && card('Consumers', consumerTable(all, within)),
      outboxes(all),
      causes.length > 0 &&
        card('Largest causes of dead letters', causeTable(causes.slice(0, MOST_CAUSES)), allCauses),
      overdueJobs(all),
    ],
  };
}

function tiles(all: readonly ConsumerHealth[], consumer: string | undefined): Content {
  function tile(label: string, of: (one: ConsumerHealth) => number, tone?: Tone, href?: string) {
    const count = all.reduce((sum, one) => sum + of(one), 0);
    const value = count > 0 && href ? html`<a href="${href}">${figure(count)}</a>` : figure(count);
    return html`<div class="tile ${count > 0 && tone}"><dt>${label}</dt><dd>${value}</dd></div>`;
  }
  return html`<dl class="tiles">${[
    tile(
      'Open dead letters',
      (one) => one.openDeadLetters,
      'bad',
      address('dead-letters', { consumer }),
    ),
    tile('Overdue jobs', (one) => one.overdue, 'warn', '#overdue'),
    tile('Running', (one) => one.running),
    tile('Waiting to retry', (one) => one.waiting),
    tile(
      'Outbox backlog',
      (one) => one.outbox?.backlog ?? 0,
      all.some((one) => one.outbox?.isOverdue) ? 'warn' : undefined,
    ),
  ]}</dl>`;
}

function outcomesPlot(steps: readonly OutcomeCounts[], stepMs: number, tickMs: number): Content {
  const counts = (of: (step: OutcomeCounts) => number) => steps.map(of);
  const series = [
    { label: 'dead-lettered', tone: 'bad', counts: counts((step) => step.deadLettered) },
    { label: 'retried', tone: 'warn', counts: counts((step) => step.retry) },
    { label: 'completed', tone: 'good', counts: counts((step) => step.completed) },
    {
      label: 'deferred or duplicate',
      tone: 'plain',
      counts: counts((step) => step.deferred + step.duplicate),
    },
  ] as const;
  if (series.every((one) => one.counts.every((count) => count === 0))) {
    return emptyNote('No delivery ended in this time.');
  }
  return plot({ starts: steps.map(({ at }) => at), stepMs, tickMs, series });
}

function healthBadge({ overdue, openDeadLetters, outbox }: ConsumerHealth): Content {
  const troubles = [
    openDeadLetters > 0 && badge('bad', 'dead letters'),
    overdue > 0 && badge('warn', 'overdue jobs'),
    outbox?.isOverdue && badge('warn', 'outbox overdue'),
  ].filter(Boolean);
  return troubles.length > 0 ? troubles.map((one) => [one, ' ']) : badge('good', 'healthy');
}

function consumerTable(all: readonly ConsumerHealth[], within: string): Content {
  if (all.length === 0) return emptyNote('No consumer has recorded anything in this store yet.');
  return table(all, [
    {
      label: 'Consumer',
      cell: ({ consumer }) =>
        html`<a href="${address('overview', { consumer, within })}">${consumer}</a>`,
    },
    { label: 'Health', cell: healthBadge },
    { label: 'Running', kind: 'number', cell: (one) => tally(one.running) },
    { label: 'Waiting', kind: 'number', cell: (one) => tally(one.waiting) },
    {
      label: 'Overdue',
      kind: 'number',
      cell: ({ overdue, consumer }) =>
        tally(overdue, `${address('overview', { consumer })}#overdue`),
    },
    {
      label: 'Dead letters',
      kind: 'number',
      cell: ({ openDeadLetters, consumer }) =>
        tally(openDeadLetters, address('dead-letters', { consumer })),
    },
  ]);
}

function outboxes(all: readonly ConsumerHealth[]): Content {
  const rows = all.flatMap(({ consumer, outbox }) => (outbox ? { name: consumer, ...outbox } : []));
  if (rows.length === 0) return undefined;
  const overdue = [badge('warn', 'overdue'), ' Is its relay running, and its broker up?'];
  return card(
    'Outboxes',
    table(rows, [
      { label: 'Outbox', cell: ({ name }) => name },
      {
        label: 'Health',
        cell: ({ isOverdue }) => (isOverdue ? overdue : badge('good', 'on time')),
      },
      { label: 'Backlog', kind: 'number', cell: ({ backlog }) => tally(backlog) },
      { label: 'Oldest', kind: 'number', cell: ({ oldestAt }) => age(oldestAt) },
    ]),
  );
}

function overdueJobs(all: readonly ConsumerHealth[]): Content {
  const jobs = all
    .flatMap(({ consumer, oldestOverdue }) => oldestOverdue.map((job) => ({ ...job, consumer })))
    .sort((a, b) => a.dueAt.getTime() - b.dueAt.getTime())
    .slice(0, MOST_OVERDUE);
  if (jobs.length === 0) return undefined;
  return card(
    html`<span id="overdue">Longest overdue</span>`,
    table(jobs, [
      { label: 'Job', cell: jobLink },
      { label: 'Consumer', cell: (job) => job.consumer },
      { label: 'State', cell: (job) => stateBadge(job.state) },
      { label: 'Was due', kind: 'number', cell: (job) => age(job.dueAt) },
    ]),
    html`<span class="quiet">No delivery came back: too few workers, or the broker dropped it</span>`,
  );
}
