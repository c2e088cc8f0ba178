// The parts of a page that show consumers' health.
import { activityText } from '../../store/activity-text.js';
import type { Condition } from '../../store/pulses.js';
import type { ConsumerHealth } from '../../store/status.js';
import {
  badge,
  card,
  emptyNote,
  notice,
  stateBadge,
  type Tone,
  table,
  tally,
} from '../components.js';
import { address, age, type Content, figure, html } from '../markup.js';
import { jobLink } from './job.js';

const MOST_OVERDUE = 10;

export function tiles(all: readonly ConsumerHealth[], consumer: string | undefined): Content {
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
    tile('Waiting to retry', (one) => one.waiting, undefined, address('waiting', { consumer })),
    tile(
      'Outbox backlog',
      (one) => one.outbox?.backlog ?? 0,
      all.some((one) => one.outbox?.isOverdue) ? 'warn' : undefined,
    ),
  ]}</dl>`;
}

const CONDITIONS: Record<Condition, [Tone, string] | undefined> = {
  working: undefined,
  failing: ['bad', 'failing'],
  paused: ['bad', 'failing, paused'],
  'rate-limited': ['warn', 'rate-limited'],
  absent: ['warn', 'no worker'],
};

/**
 * Whether a consumer needs a notice as well as its badge. When a router has no worker, all its
 * routes are absent at once, so those with no waiting or overdue jobs get only the badge.
 */
function needsNotice({ activity, waiting, overdue }: ConsumerHealth): boolean {
  const isIdle = activity?.condition === 'absent' && waiting + overdue === 0;
  return (
    activity !== undefined &&
    (activity.failures.length > 0 || (activity.condition !== 'working' && !isIdle))
  );
}

/** Notices of what is going wrong now. A consumer's own page has a notice even when all is well. */
export function troubles(all: readonly ConsumerHealth[], isOwnPage: boolean): Content {
  return all.map((one) => {
    const { consumer, activity, waiting } = one;
    if (!activity || !(isOwnPage || needsNotice(one))) return undefined;
    const [tone] = CONDITIONS[activity.condition] ?? [
      activity.failures.length > 0 ? 'warn' : 'plain',
    ];
    return notice(tone, [
      html`<b><bdi>${consumer}</bdi>:</b> ${activityText(activity, Date.now()).join(' ')} `,
      waiting > 0 && html`<a href="${address('waiting', { consumer })}">See the jobs that wait</a>`,
    ]);
  });
}

function whyOverdue(all: readonly ConsumerHealth[]): string {
  const late = all.filter(({ overdue }) => overdue > 0);
  if (late.some(({ activity }) => (activity?.condition ?? 'working') !== 'working')) {
    return 'Workers that are failing, paused or absent take few jobs. See above';
  }
  return 'No delivery came back: too few workers, or the broker dropped it';
}

export function healthBadge({
  overdue,
  openDeadLetters,
  outbox,
  activity,
}: ConsumerHealth): Content {
  const condition = activity && CONDITIONS[activity.condition];
  const hasFailures = activity && activity.failures.length > 0;
  const badges = [
    condition ? badge(...condition) : hasFailures && badge('warn', 'recent failures'),
    openDeadLetters > 0 && badge('bad', 'dead letters'),
    overdue > 0 && badge('warn', 'overdue jobs'),
    outbox?.isOverdue && badge('warn', 'outbox overdue'),
  ].filter(Boolean);
  return badges.length > 0 ? badges.map((one) => [one, ' ']) : badge('good', 'healthy');
}

export function consumerTable(all: readonly ConsumerHealth[], within?: string): Content {
  if (all.length === 0) return emptyNote('No consumer has recorded anything in this store yet.');
  return table(all, [
    {
      label: 'Consumer',
      cell: ({ consumer }) =>
        html`<a href="${address('overview', { consumer, within })}">${consumer}</a>`,
    },
    { label: 'Health', cell: healthBadge },
    { label: 'Running', kind: 'number', cell: (one) => tally(one.running) },
    {
      label: 'Waiting',
      kind: 'number',
      cell: (one) => tally(one.waiting, address('waiting', { consumer: one.consumer })),
    },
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

export function outboxes(all: readonly ConsumerHealth[]): Content {
  const rows = all.flatMap(({ consumer, outbox }) => (outbox ? { name: consumer, ...outbox } : []));
  if (rows.length === 0) return undefined;
  const overdue = [badge('warn', 'overdue'), ' Is its relay running, and its broker up?'];
  return card(
    html`<span id="outboxes">Outboxes</span>`,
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

export function overdueJobs(all: readonly ConsumerHealth[]): Content {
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
    html`<span class="quiet">${whyOverdue(all)}</span>`,
  );
}
