import { errorText } from '../../store/wording.js';
import { card, code, facts, identifiers, notice, stateBadge, table, } from '../components.js';
import { address, age, counted, html, time, timeAndAge, } from '../markup.js';
import { Refusal } from '../refusal.js';
import { explanationOf } from './reasons.js';
import { timeline } from './timeline.js';
export const JOB_KEY = /^[0-9a-f]{64}$/i;
/** As in the store's health. */
const OVERDUE_AFTER_MS = 300_000;
export function jobLink({ jobKey, identifiers: values, }) {
    return html `<a href="${address('job', { key: jobKey })}">${identifiers(values) ?? code(jobKey.slice(0, 12))}</a>`;
}
export async function job({ store, query: { key = '' } }) {
    const found = JOB_KEY.test(key) && (await store.history({ jobKey: key }));
    if (!found)
        throw new Refusal(404, 'There is no record of such a job. It may have been pruned.');
    const { consumer } = found;
    return {
        title: 'Job',
        heading: html `Job ${stateBadge(found.state)}`,
        section: 'jobs',
        content: [
            verdict(found),
            card('Details', facts({
                Job: identifiers(found.identifiers),
                Consumer: html `<a href="${address('overview', { consumer })}">${consumer}</a>`,
                Attempts: found.attempts,
                Version: found.version,
                Due: found.dueAt && timeAndAge(found.dueAt),
                'Job key': code(found.jobKey),
            })),
            found.steps.length > 0 && card('Steps', steps(found)),
            card('Timeline', timeline(found.events)),
        ],
    };
}
export function steps(history) {
    return table(history.steps, [
        { label: 'Step', cell: ({ name }) => name },
        { label: 'State', kind: 'short', cell: ({ state }) => stateBadge(state) },
        { label: 'Begun', kind: 'short', cell: ({ startedAt }) => time(startedAt) },
        { label: "Provider's key", needsLabel: true, cell: ({ key }) => code(key) },
    ]);
}
export function verdict(history) {
    const [tone, headline, explanation] = judge(history);
    return notice(tone, html `<b>${headline}</b> ${explanation}`);
}
function judge(history) {
    const { state, reason = '', attempts, dueAt, deadLetterId: id, events } = history;
    const lastError = code(errorText(events.findLast(({ error }) => error)?.error));
    const failure = lastError && html ` Its last error was ${lastError}.`;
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
        const { meaning, cure } = explanationOf(reason);
        const link = html ` <a href="${address('dead-letter', { id })}">Open dead letter ${id}</a>`;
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
            html `It was due ${age(dueAt)}, and no delivery came back. Workers are too few, or the broker dropped it.${failure}`,
        ];
    }
    if (state === 'running')
        return ['plain', 'Running.', html `A worker holds attempt ${attempts}.${failure}`];
    return [
        'warn',
        `Waiting after ${counted(attempts, 'attempt')}.`,
        html `It is due ${dueAt && age(dueAt)}.${failure}`,
    ];
}
