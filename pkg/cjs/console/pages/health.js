"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.tiles = tiles;
exports.healthBadge = healthBadge;
exports.consumerTable = consumerTable;
exports.outboxes = outboxes;
exports.overdueJobs = overdueJobs;
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const job_js_1 = require("./job.js");
const MOST_OVERDUE = 10;
function tiles(all, consumer) {
    function tile(label, of, tone, href) {
        const count = all.reduce((sum, one) => sum + of(one), 0);
        const value = count > 0 && href ? (0, markup_js_1.html) `<a href="${href}">${(0, markup_js_1.figure)(count)}</a>` : (0, markup_js_1.figure)(count);
        return (0, markup_js_1.html) `<div class="tile ${count > 0 && tone}"><dt>${label}</dt><dd>${value}</dd></div>`;
    }
    return (0, markup_js_1.html) `<dl class="tiles">${[
        tile('Open dead letters', (one) => one.openDeadLetters, 'bad', (0, markup_js_1.address)('dead-letters', { consumer })),
        tile('Overdue jobs', (one) => one.overdue, 'warn', '#overdue'),
        tile('Running', (one) => one.running),
        tile('Waiting to retry', (one) => one.waiting),
        tile('Outbox backlog', (one) => one.outbox?.backlog ?? 0, all.some((one) => one.outbox?.isOverdue) ? 'warn' : undefined),
    ]}</dl>`;
}
function healthBadge({ overdue, openDeadLetters, outbox }) {
    const troubles = [
        openDeadLetters > 0 && (0, components_js_1.badge)('bad', 'dead letters'),
        overdue > 0 && (0, components_js_1.badge)('warn', 'overdue jobs'),
        outbox?.isOverdue && (0, components_js_1.badge)('warn', 'outbox overdue'),
    ].filter(Boolean);
    return troubles.length > 0 ? troubles.map((one) => [one, ' ']) : (0, components_js_1.badge)('good', 'healthy');
}
function consumerTable(all, within) {
    if (all.length === 0)
        return (0, components_js_1.emptyNote)('No consumer has recorded anything in this store yet.');
    return (0, components_js_1.table)(all, [
        {
            label: 'Consumer',
            cell: ({ consumer }) => (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('overview', { consumer, within })}">${consumer}</a>`,
        },
        { label: 'Health', cell: healthBadge },
        { label: 'Running', kind: 'number', cell: (one) => (0, components_js_1.tally)(one.running) },
        { label: 'Waiting', kind: 'number', cell: (one) => (0, components_js_1.tally)(one.waiting) },
        {
            label: 'Overdue',
            kind: 'number',
            cell: ({ overdue, consumer }) => (0, components_js_1.tally)(overdue, `${(0, markup_js_1.address)('overview', { consumer })}#overdue`),
        },
        {
            label: 'Dead letters',
            kind: 'number',
            cell: ({ openDeadLetters, consumer }) => (0, components_js_1.tally)(openDeadLetters, (0, markup_js_1.address)('dead-letters', { consumer })),
        },
    ]);
}
function outboxes(all) {
    const rows = all.flatMap(({ consumer, outbox }) => (outbox ? { name: consumer, ...outbox } : []));
    if (rows.length === 0)
        return undefined;
    const overdue = [(0, components_js_1.badge)('warn', 'overdue'), ' Is its relay running, and its broker up?'];
    return (0, components_js_1.card)('Outboxes', (0, components_js_1.table)(rows, [
        { label: 'Outbox', cell: ({ name }) => name },
        {
            label: 'Health',
            cell: ({ isOverdue }) => (isOverdue ? overdue : (0, components_js_1.badge)('good', 'on time')),
        },
        { label: 'Backlog', kind: 'number', cell: ({ backlog }) => (0, components_js_1.tally)(backlog) },
        { label: 'Oldest', kind: 'number', cell: ({ oldestAt }) => (0, markup_js_1.age)(oldestAt) },
    ]));
}
function overdueJobs(all) {
    const jobs = all
        .flatMap(({ consumer, oldestOverdue }) => oldestOverdue.map((job) => ({ ...job, consumer })))
        .sort((a, b) => a.dueAt.getTime() - b.dueAt.getTime())
        .slice(0, MOST_OVERDUE);
    if (jobs.length === 0)
        return undefined;
    return (0, components_js_1.card)((0, markup_js_1.html) `<span id="overdue">Longest overdue</span>`, (0, components_js_1.table)(jobs, [
        { label: 'Job', cell: job_js_1.jobLink },
        { label: 'Consumer', cell: (job) => job.consumer },
        { label: 'State', cell: (job) => (0, components_js_1.stateBadge)(job.state) },
        { label: 'Was due', kind: 'number', cell: (job) => (0, markup_js_1.age)(job.dueAt) },
    ]), (0, markup_js_1.html) `<span class="quiet">No delivery came back: too few workers, or the broker dropped it</span>`);
}
