"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.overview = overview;
exports.healthOfAllJobs = healthOfAllJobs;
// How every consumer is doing, or one.
const options_js_1 = require("../../options.js");
const progress_js_1 = require("../actions/progress.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const causes_js_1 = require("./causes.js");
const health_js_1 = require("./health.js");
const plot_js_1 = require("./plot.js");
/** Minutes in a bar, and between two labels. */
const SCALES = {
    '1h': [1, 10],
    '24h': [20, 180],
    '7d': [120, 1440],
};
const MOST_CAUSES = 5;
/** Only a scan finds unfinished jobs in PostgreSQL, so the overview looks at no more than these. */
const NEWEST_JOBS = 100_000;
async function overview({ store, query, tasks }) {
    const { consumer, within = '24h' } = query;
    if (consumer !== undefined)
        (0, refusal_js_1.checked)(() => (0, options_js_1.checkName)(consumer, 'A consumer'));
    const since = new Date(Date.now() - (0, filter_js_1.spanOf)(within).ms);
    const [stepMs, tickMs] = SCALES[within].map((minutes) => minutes * 60_000);
    const [all, outcomes, causes] = await Promise.all([
        store.health({ consumer, newestJobs: NEWEST_JOBS }),
        outcomesInHalves(store, { consumer, since, stepMs }),
        // Counting a week's outcomes takes all the time that a page has.
        within === '7d' ? [] : store.deadLetters.summary({ consumer }),
    ]);
    if (consumer !== undefined && all.length === 0) {
        throw new refusal_js_1.Refusal(404, `The store has no record of a consumer named ${consumer}.`);
    }
    const spans = (0, components_js_1.tabs)('Span of time', [...filter_js_1.SPANS.keys()].map((name) => [
        name,
        (0, markup_js_1.address)('overview', { consumer, within: name }),
        name === within,
    ]));
    const allCauses = (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('dead-letters', { consumer })}">All dead letters</a>`;
    return {
        title: consumer ?? 'Overview',
        heading: consumer && (0, markup_js_1.html) `<bdi>${consumer}</bdi> ${(0, health_js_1.healthBadge)(all[0])}`,
        section: 'overview',
        content: [
            (0, progress_js_1.runningNotices)(tasks),
            (0, health_js_1.tiles)(all, consumer),
            all.some(({ isPartial }) => isPartial) &&
                (0, components_js_1.notice)('plain', (0, markup_js_1.html) `Overdue, running and waiting jobs are counted among the newest ${(0, markup_js_1.figure)(NEWEST_JOBS)} only. <a href="${(0, markup_js_1.address)('health')}">Count all jobs</a>`),
            (0, components_js_1.card)(`Outcomes in the last ${(0, filter_js_1.spanOf)(within).label}`, outcomesPlot(outcomes, stepMs, tickMs), spans),
            consumer === undefined && (0, components_js_1.card)('Consumers', (0, health_js_1.consumerTable)(all, within)),
            (0, health_js_1.outboxes)(all),
            causes.length > 0 &&
                (0, components_js_1.card)('Largest causes of dead letters', (0, causes_js_1.causeTable)(causes.slice(0, MOST_CAUSES)), allCauses),
            (0, health_js_1.overdueJobs)(all),
        ],
    };
}
/** A database counts a span on one core, so two halves at once take about half as long. */
async function outcomesInHalves(store, span) {
    const middle = Math.round((span.since.getTime() + Date.now()) / 2 / span.stepMs) * span.stepMs;
    const halves = await Promise.all([
        store.outcomes({ ...span, until: new Date(middle - 1) }),
        store.outcomes({ ...span, since: new Date(middle), until: new Date() }),
    ]);
    return halves.flat();
}
async function healthOfAllJobs({ store }) {
    const all = await store.health();
    return {
        title: 'Health, of all jobs',
        section: 'overview',
        content: [
            (0, health_js_1.tiles)(all, undefined),
            (0, components_js_1.card)('Consumers', (0, health_js_1.consumerTable)(all)),
            (0, health_js_1.outboxes)(all),
            (0, health_js_1.overdueJobs)(all),
        ],
    };
}
function outcomesPlot(steps, stepMs, tickMs) {
    const counts = (of) => steps.map(of);
    const series = [
        { label: 'dead-lettered', tone: 'bad', counts: counts((step) => step.deadLettered) },
        { label: 'retried', tone: 'warn', counts: counts((step) => step.retry) },
        { label: 'completed', tone: 'good', counts: counts((step) => step.completed) },
        {
            label: 'deferred or duplicate',
            tone: 'plain',
            counts: counts((step) => step.deferred + step.duplicate),
        },
    ];
    if (series.every((one) => one.counts.every((count) => count === 0))) {
        return (0, components_js_1.emptyNote)('No delivery ended in this time.');
    }
    return (0, plot_js_1.plot)({ starts: steps.map(({ at }) => at), stepMs, tickMs, series });
}
