"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.deadLetters = deadLetters;
// The dead letters that a filter selects: their causes, and the newest of them.
const dead_letters_js_1 = require("../../store/dead-letters.js");
const progress_js_1 = require("../actions/progress.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const visit_js_1 = require("../visit.js");
const causes_js_1 = require("./causes.js");
const reasons_js_1 = require("./reasons.js");
const STATES = ['open', 'redriven', 'discarded', 'any'];
const PAGE_SIZE = 25;
const MOST_CAUSES = 50;
async function deadLetters({ store, query, operator, tasks }) {
    const parameters = (0, filter_js_1.filterParameters)(query);
    const filter = (0, filter_js_1.filterOf)(parameters);
    const state = STATES.find((name) => name === (query.state ?? 'open'));
    if (!state)
        throw new refusal_js_1.Refusal(400, `A state is one of ${STATES.join(', ')}.`);
    const after = query.after === undefined ? undefined : (0, visit_js_1.digits)(query.after, 'An id');
    const [groups, found] = await Promise.all([
        store.deadLetters.summary(filter),
        store.deadLetters.list({ ...filter, state, order: 'newest', after, limit: PAGE_SIZE + 1 }),
    ]);
    const letters = found.slice(0, PAGE_SIZE);
    const here = (more) => (0, markup_js_1.address)('dead-letters', { ...parameters, state, ...more });
    const mayNeedResolving = groups.some(({ reason }) => reason === 'OUTCOME_UNKNOWN') ||
        letters.some(({ uncertainSteps }) => uncertainSteps.length > 0);
    const paging = [
        after !== undefined && (0, components_js_1.button)(here({}), 'Newest'),
        found.length > PAGE_SIZE && (0, components_js_1.button)(here({ after: letters.at(-1)?.id }), 'Older'),
    ].filter(Boolean);
    return {
        title: 'Dead letters',
        heading: (0, markup_js_1.html) `Dead letters <span class="quiet">${(0, markup_js_1.figure)((0, dead_letters_js_1.totalOf)(groups))} open</span>`,
        section: 'dead-letters',
        actions: operator.act &&
            state === 'open' &&
            groups.length > 0 && [
            (0, components_js_1.button)((0, markup_js_1.address)('redrive', parameters), 'Redrive…', 'primary'),
            mayNeedResolving && (0, components_js_1.button)((0, markup_js_1.address)('resolve', parameters), 'Resolve…'),
            (0, components_js_1.button)((0, markup_js_1.address)('discard', parameters), 'Discard…', 'danger'),
        ],
        content: [
            (0, progress_js_1.runningNotices)(tasks),
            filterForm(parameters, groups, state),
            state === 'open' && after === undefined && causes(groups, parameters),
            (0, components_js_1.card)('Newest first', [
                letters.length > 0
                    ? (0, causes_js_1.letterTable)(letters, state === 'open' && groups.length === 1)
                    : (0, components_js_1.emptyNote)(`There are no ${state === 'any' ? '' : state} dead letters here.`),
                paging.length > 0 && (0, markup_js_1.html) `<div class="inset"><div class="row">${paging}</div></div>`,
            ], (0, components_js_1.tabs)('State', STATES.map((name) => [name, here({ state: name }), name === state]))),
        ],
    };
}
function causes(groups, parameters) {
    if (groups.length === 0)
        return undefined;
    const isCut = groups.length > MOST_CAUSES;
    const { meaning, cure } = (0, reasons_js_1.explanationOf)(groups[0].reason);
    return [
        groups.length === 1 && (0, components_js_1.notice)('plain', `${meaning} ${cure}`),
        (0, components_js_1.card)(isCut
            ? `The largest ${MOST_CAUSES} of ${(0, markup_js_1.figure)(groups.length)} causes`
            : (0, markup_js_1.counted)(groups.length, 'cause'), (0, causes_js_1.causeTable)(groups.slice(0, MOST_CAUSES), parameters)),
    ];
}
function filterForm(parameters, groups, state) {
    const { consumer, reason, subject = '', within, ...others } = parameters;
    function choice(name, chosen) {
        const values = new Set([...groups.map((group) => group[name]), chosen ?? []].flat().sort());
        return (0, components_js_1.select)(name, [['', 'Any'], ...[...values].map((value) => [value, value])], chosen);
    }
    const spans = [...filter_js_1.SPANS].map(([name, { label }]) => [
        name,
        `In the last ${label}`,
    ]);
    const chips = (0, filter_js_1.describeFilter)(parameters).map(([name, text]) => (0, markup_js_1.html) `<a class="chip" title="Remove this filter" href="${(0, markup_js_1.address)('dead-letters', { ...parameters, state, [name]: undefined })}">${text} <span class="quiet" role="img" aria-label="remove">×</span></a>`);
    return [
        (0, markup_js_1.html) `<form class="fields" aria-label="Filter">
${(0, components_js_1.hiddenFields)({ page: 'dead-letters', state, ...others })}
${(0, components_js_1.field)('Consumer', choice('consumer', consumer))}
${(0, components_js_1.field)('Reason', choice('reason', reason))}
${(0, components_js_1.field)('First seen', (0, components_js_1.select)('within', [['', 'At any time'], ...spans], within))}
${(0, components_js_1.field)('Subject', (0, markup_js_1.html) `<input name="subject" value="${(0, markup_js_1.verbatim)(subject)}" autocapitalize="off">`)}
<button class="button">Filter</button>
</form>`,
        chips.length > 0 &&
            (0, markup_js_1.html) `<div class="row">${chips}<a href="${(0, markup_js_1.address)('dead-letters')}">Clear all</a></div>`,
    ];
}
