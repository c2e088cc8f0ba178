"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JOB_KEY = void 0;
exports.jobLink = jobLink;
exports.job = job;
exports.steps = steps;
exports.verdict = verdict;
const wording_js_1 = require("../../store/wording.js");
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const reasons_js_1 = require("./reasons.js");
const timeline_js_1 = require("./timeline.js");
exports.JOB_KEY = /^[0-9a-f]{64}$/i;
/** As in the store's health. */
const OVERDUE_AFTER_MS = 300_000;
function jobLink({ jobKey, identifiers: values, }) {
    return (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('job', { key: jobKey })}">${(0, components_js_1.identifiers)(values) ?? (0, components_js_1.code)(jobKey.slice(0, 12))}</a>`;
}
async function job({ store, query: { key = '' } }) {
    const found = exports.JOB_KEY.test(key) && (await store.history({ jobKey: key }));
    if (!found)
        throw new refusal_js_1.Refusal(404, 'There is no record of such a job. It may have been pruned.');
    const { consumer } = found;
    return {
        title: 'Job',
        heading: (0, markup_js_1.html) `Job ${(0, components_js_1.stateBadge)(found.state)}`,
        section: 'jobs',
        content: [
            verdict(found),
            (0, components_js_1.card)('Details', (0, components_js_1.facts)({
                Job: (0, components_js_1.identifiers)(found.identifiers),
                Consumer: (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('overview', { consumer })}">${consumer}</a>`,
                Attempts: found.attempts,
                Version: found.version,
                Due: found.dueAt && (0, markup_js_1.timeAndAge)(found.dueAt),
                'Job key': (0, components_js_1.code)(found.jobKey),
            })),
            found.steps.length > 0 && (0, components_js_1.card)('Steps', steps(found)),
            (0, components_js_1.card)('Timeline', (0, timeline_js_1.timeline)(found.events)),
        ],
    };
}
function steps(history) {
    return (0, components_js_1.table)(history.steps, [
        { label: 'Step', cell: ({ name }) => name },
        { label: 'State', kind: 'short', cell: ({ state }) => (0, components_js_1.stateBadge)(state) },
        { label: 'Begun', kind: 'short', cell: ({ startedAt }) => (0, markup_js_1.time)(startedAt) },
        { label: "Provider's key", needsLabel: true, cell: ({ key }) => (0, components_js_1.code)(key) },
    ]);
}
function verdict(history) {
    const [tone, headline, explanation] = judge(history);
    return (0, components_js_1.notice)(tone, (0, markup_js_1.html) `<b>${headline}</b> ${explanation}`);
}
function judge(history) {
    const { state, reason = '', attempts, dueAt, deadLetterId: id, events } = history;
    const lastError = (0, components_js_1.code)((0, wording_js_1.errorText)(events.findLast(({ error }) => error)?.error));
    const failure = lastError && (0, markup_js_1.html) ` Its last error was ${lastError}.`;
    if (state === 'erased')
        return ['plain', 'Erased.', "Its subject's data was removed, and it will never run."];
    if (state === 'completed') {
        const done = history.steps.filter((step) => step.state === 'done').map(({ name }) => name);
        return done.length > 0
            ? [
                'good',
                'Completed.',
                `These steps took effect: ${done.join(', ')}. If nothing arrived, ask the provider.`,
            ]
            : [
                'good',
                'Completed, with no step.',
                'The handler returned. If it sends through ctx.once, it chose to send nothing.',
            ];
    }
    const last = events.findLast((event) => event.deadLetterId === id && event.event !== 'duplicate');
    if (state === 'dead-lettered') {
        const { meaning, cure } = (0, reasons_js_1.explanationOf)(reason);
        const link = (0, markup_js_1.html) ` <a href="${(0, markup_js_1.address)('dead-letter', { id })}">Open dead letter ${id}</a>`;
        if (last?.event === 'redriven')
            return ['warn', 'Redriven.', ['No worker has taken it since.', link]];
        const next = last?.event === 'discarded' ? 'It was discarded, and will not run.' : cure;
        return [
            'bad',
            `Dead-lettered as ${reason}.`,
            [meaning, attempts > 0 && failure, ` ${next}`, link],
        ];
    }
    if (dueAt && Date.now() - dueAt.getTime() > OVERDUE_AFTER_MS) {
        return [
            'bad',
            'Overdue.',
            (0, markup_js_1.html) `It was due ${(0, markup_js_1.age)(dueAt)}, and no delivery came back. Workers are too few, or the broker dropped it.${failure}`,
        ];
    }
    if (state === 'running')
        return ['plain', 'Running.', (0, markup_js_1.html) `A worker holds attempt ${attempts}.${failure}`];
    return [
        'warn',
        `Waiting after ${(0, markup_js_1.counted)(attempts, 'attempt')}.`,
        (0, markup_js_1.html) `It is due ${dueAt && (0, markup_js_1.age)(dueAt)}.${failure}`,
    ];
}
