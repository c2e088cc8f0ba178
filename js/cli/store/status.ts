import type { ConsumerStatus } from '../../entries/postgres.js';
import { activityText } from '../../store/activity-text.js';
import { totalOf } from '../../store/dead-letters.js';
import { identifiersText, time } from '../../store/wording.js';
import { defineCommand, EXIT } from '../command.js';
import { table } from '../output.js';
import { durationMs, integer, moment } from './arguments.js';
import { STORE_OPTIONS, withStore } from './open-store.js';

export const status = defineCommand({
  name: 'status',
  summary: 'Count jobs by state, and show overdue jobs and the versions in use',
  operands: [],
  options: {
    consumer: { type: 'string', placeholder: 'NAME', help: 'Only this consumer or router' },
    'overdue-after': {
      type: 'string',
      placeholder: 'AGE',
      help: 'How late an unfinished job must be to count as overdue',
      default: '5m',
    },
    'max-overdue': {
      type: 'string',
      placeholder: 'N',
      help: 'How many jobs may be overdue',
      default: '0',
    },
    'max-dead-letters': {
      type: 'string',
      placeholder: 'N',
      help: 'How many dead letters may be open',
      default: '0',
    },
    'dead-letters-since': {
      type: 'string',
      placeholder: 'TIME',
      help: 'Count only the dead letters from then, such as 1h (ago)',
    },
    ...STORE_OPTIONS,
  },
  details: [
    'Exits with 1 if every attempt of a consumer is failing, if an outbox is overdue, or if the',
    'consumers together have more overdue jobs or open dead letters than are allowed.',
    '',
    'Example: queue-contract status --dead-letters-since 1h --max-dead-letters 5',
  ],
  async run({ options, output }) {
    const overdueAfterMs = durationMs(options['overdue-after'], '--overdue-after');
    const { consumer } = options;
    const [mostOverdue, mostOpen] = (['max-overdue', 'max-dead-letters'] as const).map((flag) =>
      integer(options[flag], `--${flag}`),
    );
    const from = options['dead-letters-since'];
    const since = from === undefined ? undefined : moment(from, '--dead-letters-since');
    const [all, recent] = await withStore(options, (store) =>
      Promise.all([
        store.status({ consumer, overdueAfterMs }),
        since && store.deadLetters.summary({ consumer, since }),
      ]),
    );
    if (all.length === 0) {
      await output.text([`There are no records${consumer === undefined ? '' : ' of that name'}.`]);
      // Otherwise an alert with a mistyped name would never fire.
      if (consumer !== undefined) return EXIT.findings;
    }
    for (const one of all) await output.result(one, describe(one));
    const sumOf = (count: 'overdue' | 'openDeadLetters') =>
      all.reduce((sum, one) => sum + one[count], 0);
    const needsCare =
      sumOf('overdue') > mostOverdue ||
      (recent ? totalOf(recent) : sumOf('openDeadLetters')) > mostOpen ||
      all.some(({ outbox, activity }) => outbox?.isOverdue || activity?.failingSince);
    return needsCare ? EXIT.findings : EXIT.fine;
  },
});

function describe(status: ConsumerStatus): string[] {
  const jobs = Object.entries(status.jobs).map(([state, count]) => `${count} ${state}`);
  const { outbox, activity } = status;
  const sentences = activity ? activityText(activity, Date.now()) : [];
  const rows = [
    ...(activity ? [['now', activity.condition]] : []),
    ...sentences.map((sentence) => ['', sentence]),
    ['jobs', jobs.join(', ')],
    ['open dead letters', String(status.openDeadLetters)],
    ['overdue', String(status.overdue)],
    ...status.oldestOverdue.map((job) => [
      '',
      `${identifiersText(job.identifiers)} (${job.state}, due ${time(job.dueAt)})`,
    ]),
    ...(outbox
      ? [['outbox', `${outbox.backlog} waiting, the oldest since ${time(outbox.oldestAt)}`]]
      : []),
    ...status.versions.map(({ version, lastSeenAt }) => [
      `version ${version}`,
      `last seen ${time(lastSeenAt)}`,
    ]),
  ];
  return [status.consumer, ...table(rows).map((line) => `  ${line}`)];
}
