import { identifiersText, time } from '../../store/wording.js';
import { defineCommand, EXIT } from '../command.js';
import { table } from '../output.js';
import { durationMs } from './arguments.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
export const status = defineCommand({
    name: 'status',
    summary: 'Count jobs by state, and show overdue jobs and the versions in use',
    operands: [],
    options: {
        consumer: { type: 'string', placeholder: 'NAME', help: 'Only this consumer' },
        'overdue-after': {
            type: 'string',
            placeholder: 'AGE',
            help: 'How late an unfinished job must be to count as overdue',
            default: '5m',
        },
        ...STORE_OPTIONS,
    },
    details: ['Exits with 1 if a job or an outbox is overdue, or a dead letter is open.'],
    async run({ options, output }) {
        const overdueAfterMs = durationMs(options['overdue-after'], '--overdue-after');
        const { consumer } = options;
        const all = await withStore(options, (store) => store.status({ consumer, overdueAfterMs }));
        if (all.length === 0)
            await output.text(['There are no records.']);
        for (const one of all)
            await output.result(one, describe(one));
        const needsCare = (one) => one.overdue + one.openDeadLetters > 0 || one.outbox?.isOverdue;
        return all.some(needsCare) ? EXIT.findings : EXIT.fine;
    },
});
function describe(status) {
    const jobs = Object.entries(status.jobs).map(([state, count]) => `${count} ${state}`);
    const { outbox } = status;
    const rows = [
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
