"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.confirmErase = confirmErase;
exports.erase = erase;
const wording_js_1 = require("../../store/wording.js");
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const visit_js_1 = require("../visit.js");
const confirmation_js_1 = require("./confirmation.js");
const KINDS = [
    ['jobs', 'Jobs'],
    ['deadLetters', 'Dead letters'],
    ['payloads', 'Payloads'],
    ['outbox', 'Outbox'],
];
const totalOf = (counts) => KINDS.reduce((sum, [kind]) => sum + (counts[kind] ?? 0), 0);
const byKind = (counts) => (0, components_js_1.facts)(Object.fromEntries(KINDS.map(([kind, label]) => [label, (0, markup_js_1.figure)(counts[kind] ?? 0)])));
const unsearched = ({ notSearched }) => notSearched ? [(0, components_js_1.notice)('warn', (0, markup_js_1.html) `${(0, wording_js_1.notSearchedText)(notSearched)}`)] : [];
function subjectOf({ query: { subject } }) {
    if (subject)
        return subject;
    throw new refusal_js_1.Refusal(400, 'Name the subject to erase.');
}
async function confirmErase(visit) {
    const subject = subjectOf(visit);
    const counts = await visit.store.erase(subject, { dryRun: true });
    const back = (0, markup_js_1.address)('jobs', { q: subject });
    if (totalOf(counts) === 0) {
        const none = (0, components_js_1.notice)('warn', (0, markup_js_1.html) `Nothing was found of <code>${subject}</code>.`);
        return {
            title: 'Nothing to erase',
            section: 'jobs',
            content: [none, ...unsearched(counts), (0, markup_js_1.html) `<div>${(0, components_js_1.button)(back, 'Back')}</div>`],
        };
    }
    const label = `Erase ${(0, markup_js_1.counted)(totalOf(counts), 'record')}`;
    return {
        title: `${label}?`,
        heading: (0, markup_js_1.html) `${label} of <bdi>${subject}</bdi>?`,
        section: 'jobs',
        content: [
            (0, markup_js_1.html) `<div class="card">${byKind(counts)}</div>`,
            ...unsearched(counts),
            (0, confirmation_js_1.confirmationForm)({
                action: (0, markup_js_1.address)('erase', { subject }),
                fields: Object.fromEntries(KINDS.map(([kind]) => [kind, String(counts[kind] ?? 0)])),
                content: (0, markup_js_1.html) `<p><b>This cannot be undone.</b> Bodies, results and identifiers are removed for every consumer, and these jobs will never run again. A message that is still in the broker stays there until it is delivered, and then runs nothing.</p>`,
                label,
                isFinal: true,
                back,
            }),
        ],
    };
}
async function erase(visit) {
    const { store, form } = visit;
    const subject = subjectOf(visit);
    const [jobs, deadLetters, payloads, outbox] = KINDS.map(([kind]) => Number((0, visit_js_1.digits)(form.get(kind), 'The confirmed number')));
    const confirmed = { jobs, deadLetters, payloads, outbox };
    return (0, confirmation_js_1.begin)(visit, {
        title: `Erase ${(0, markup_js_1.counted)(totalOf(confirmed), 'record')}`,
        total: 1,
        back: (0, markup_js_1.address)('jobs'),
        async run({ actor }) {
            const now = await store.erase(subject, { dryRun: true });
            if (KINDS.some(([kind]) => (now[kind] ?? 0) > confirmed[kind])) {
                throw new Error('The subject has more records than you confirmed, so nothing was erased. Look again.');
            }
            const erased = await store.erase(subject, { actor });
            return [
                (0, components_js_1.notice)('good', (0, markup_js_1.html) `<b>Erased ${(0, markup_js_1.counted)(totalOf(erased), 'record')}.</b>`),
                (0, markup_js_1.html) `<div class="card">${byKind(erased)}</div>`,
                ...unsearched(erased),
            ];
        },
    });
}
