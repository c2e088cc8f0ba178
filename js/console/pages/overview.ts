// The overview page, which shows the health of all consumers or of one consumer.
import { checkName } from '../../options.js';
import type { OutcomeCounts } from '../../store/outcomes.js';
import type { Store } from '../../store/store.js';
import { runningNotices } from '../actions/progress.js';
import { card, emptyNote, tabs } from '../components.js';
import { SPANS, spanOf } from '../filter.js';
import type { ConsolePage } from '../layout.js';
import { address, type Content, figure, html } from '../markup.js';
import { checked, PageRefusal } from '../refusal.js';
import type { Visit } from '../visit.js';
import { causeTable } from './causes.js';
import { consumerTable, healthBadge, outboxes, overdueJobs, tiles, troubles } from './health.js';
import { plot } from './plot.js';

/** For each time span: the minutes in one bar, and the minutes between two labels. */
const SCALES: Record<string, [number, number]> = {
  '1h': [1, 10],
  '24h': [20, 180],
  '7d': [120, 1440],
};
const MOST_CAUSES = 5;

export async function overview({ store, query, tasks }: Visit): Promise<ConsolePage> {
  const { consumer, within = '24h' } = query;
  if (consumer !== undefined) checked(() => checkName(consumer, 'A consumer'));
  const since = new Date(Date.now() - spanOf(within).ms);
  const [stepMs, tickMs] = SCALES[within].map((minutes) => minutes * 60_000);
  const [all, outcomes, causes] = await Promise.all([
    // A router's routes have pages of their own.
    store
      .health({ consumer })
      .then((it) => it.filter((one) => one.consumer === (consumer ?? one.consumer))),
    outcomesInHalves(store, { consumer, since, stepMs }),
    store.deadLetters.summary({ consumer }),
  ]);
  if (consumer !== undefined && all.length === 0) {
    throw new PageRefusal(404, `The store has no record of a consumer named ${consumer}.`);
  }
  const spans = tabs(
    'Span of time',
    [...SPANS.keys()].map((name) => [
      name,
      address('overview', { consumer, within: name }),
      name === within,
    ]),
  );
  const more =
    causes.length > MOST_CAUSES ? `All ${figure(causes.length)} causes` : 'All dead letters';
  const allCauses = html`<a href="${address('dead-letters', { consumer })}">${more}</a>`;
  return {
    title: consumer ?? 'Overview',
    heading: consumer && html`<bdi>${consumer}</bdi> ${healthBadge(all[0])}`,
    section: 'overview',
    content: [
      runningNotices(tasks),
      troubles(all, consumer !== undefined),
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

/**
 * A database runs one query on one core, so counting two halves concurrently takes about half as
 * long.
 */
async function outcomesInHalves(
  store: Store,
  span: { consumer: string | undefined; since: Date; stepMs: number },
) {
  const middle = Math.round((span.since.getTime() + Date.now()) / 2 / span.stepMs) * span.stepMs;
  const halves = await Promise.all([
    store.outcomes({ ...span, until: new Date(middle - 1) }),
    store.outcomes({ ...span, since: new Date(middle), until: new Date() }),
  ]);
  return halves.flat();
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
