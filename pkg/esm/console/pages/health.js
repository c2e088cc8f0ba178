import { badge, card, emptyNote, stateBadge, table, tally } from '../components.js';
import { address, age, figure, html } from '../markup.js';
import { jobLink } from './job.js';
const MOST_OVERDUE = 10;
export function tiles(all, consumer) {
    function tile(label, of, tone, href) {
        const count = all.reduce((sum, one) => sum + of(one), 0);
        const value = count > 0 && href ? html `<a href="${href}">${figure(count)}</a>` : figure(count);
        return html `<div class="tile ${count > 0 && tone}"><dt>${label}</dt><dd>${value}</dd></div>`;
    }
    return html `<dl class="tiles">${[
        tile('Open dead letters', (one) => one.openDeadLetters, 'bad', address('dead-letters', { consumer })),
        tile('Overdue jobs', (one) => one.overdue, 'warn', '#overdue'),
        tile('Running', (one) => one.running),
        tile('Waiting to retry', (one) => one.waiting),
        tile('Outbox backlog', (one) => one.outbox?.backlog ?? 0, all.some((one) => one.outbox?.isOverdue) ? 'warn' : undefined),
    ]}</dl>`;
}
export function healthBadge({ overdue, openDeadLetters, outbox }) {
    const troubles = [
        openDeadLetters > 0 && badge('bad', 'dead letters'),
        overdue > 0 && badge('warn', 'overdue jobs'),
        outbox?.isOverdue && badge('warn', 'outbox overdue'),
    ].filter(Boolean);
    return troubles.length > 0 ? troubles.map((one) => [one, ' ']) : badge('good', 'healthy');
}
export function consumerTable(all, within) {
    if (all.length === 0)
        return emptyNote('No consumer has recorded anything in this store yet.');
    return table(all, [
        {
            label: 'Consumer',
            cell: ({ consumer }) => html `<a href="${address('overview', { consumer, within })}">${consumer}</a>`,
        },
        { label: 'Health', cell: healthBadge },
        { label: 'Running', kind: 'number', cell: (one) => tally(one.running) },
        { label: 'Waiting', kind: 'number', cell: (one) => tally(one.waiting) },
        {
            label: 'Overdue',
            kind: 'number',
            cell: ({ overdue, consumer }) => tally(overdue, `${address('overview', { consumer })}#overdue`),
        },
        {
            label: 'Dead letters',
            kind: 'number',
            cell: ({ openDeadLetters, consumer }) => tally(openDeadLetters, address('dead-letters', { consumer })),
        },
    ]);
}
export function outboxes(all) {
    const rows = all.flatMap(({ consumer, outbox }) => (outbox ? { name: consumer, ...outbox } : []));
    if (rows.length === 0)
        return undefined;
    const overdue = [badge('warn', 'overdue'), ' Is its relay running, and its broker up?'];
    return card('Outboxes', table(rows, [
        { label: 'Outbox', cell: ({ name }) => name },
        {
            label: 'Health',
            cell: ({ isOverdue }) => (isOverdue ? overdue : badge('good', 'on time')),
        },
        { label: 'Backlog', kind: 'number', cell: ({ backlog }) => tally(backlog) },
        { label: 'Oldest', kind: 'number', cell: ({ oldestAt }) => age(oldestAt) },
    ]));
}
export function overdueJobs(all) {
    const jobs = all
        .flatMap(({ consumer, oldestOverdue }) => oldestOverdue.map((job) => ({ ...job, consumer })))
        .sort((a, b) => a.dueAt.getTime() - b.dueAt.getTime())
        .slice(0, MOST_OVERDUE);
    if (jobs.length === 0)
        return undefined;
    return card(html `<span id="overdue">Longest overdue</span>`, table(jobs, [
        { label: 'Job', cell: jobLink },
        { label: 'Consumer', cell: (job) => job.consumer },
        { label: 'State', cell: (job) => stateBadge(job.state) },
        { label: 'Was due', kind: 'number', cell: (job) => age(job.dueAt) },
    ]), html `<span class="quiet">No delivery came back: too few workers, or the broker dropped it</span>`);
}
