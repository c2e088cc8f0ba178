"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.lacking = lacking;
exports.confirmRedrive = confirmRedrive;
exports.redrive = redrive;
const promises_1 = require("node:timers/promises");
const dead_letters_js_1 = require("../../store/dead-letters.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
const refusal_js_1 = require("../refusal.js");
const confirmation_js_1 = require("./confirmation.js");
const progress_js_1 = require("./progress.js");
const USUAL_RATE = 50;
const LEAST_RATE = 0.01;
/** Says what the console was not given, and how to give it. */
function lacking(what, consumer) {
    const flag = what === 'transport' ? `--to ${consumer}=queue.js` : `--contract ${consumer}=contract.js`;
    return (0, markup_js_1.html) `<p><b>The console has no ${what} for <bdi>${consumer}</bdi>.</b> Start it with <code>${flag}</code>, or give createConsole <code>consumers: { '${consumer}': { ${what} } }</code>.</p>`;
}
async function confirmRedrive({ store, query, consumers }) {
    const parameters = (0, filter_js_1.filterParameters)(query);
    const filter = (0, filter_js_1.filterOf)(parameters);
    const findUncertain = () => store.deadLetters.summary({ ...filter, uncertain: true });
    // That search is slow, and of no use while the consumer may still have to be chosen.
    const [all, found] = await Promise.all([
        store.deadLetters.summary(filter),
        filter.consumer === undefined ? undefined : findUncertain(),
    ]);
    if (all.some(({ consumer }) => consumer !== all[0].consumer))
        return chooseConsumer(all, parameters);
    const uncertain = found ?? (await findUncertain());
    const groups = subtract(all, uncertain);
    const leftOut = uncertain.length > 0 &&
        (0, markup_js_1.html) `<p>Left out until an uncertain step is <a href="${(0, markup_js_1.address)('resolve', parameters)}">resolved</a>: ${(0, markup_js_1.counted)((0, dead_letters_js_1.totalOf)(uncertain), 'dead letter')}.</p>`;
    const back = (0, confirmation_js_1.backTo)(parameters);
    if (groups.length === 0)
        return (0, confirmation_js_1.cannot)('Nothing to redrive', leftOut || 'No open dead letter matches.', back);
    const [{ consumer }] = groups;
    if (!consumers.get(consumer)?.transport)
        return (0, confirmation_js_1.cannot)('Redrive needs a transport', lacking('transport', consumer), back);
    const rate = (0, markup_js_1.html) `<input name="perSecond" type="number" min="${LEAST_RATE}" step="any" value="${USUAL_RATE}" placeholder="No limit">`;
    return (0, confirmation_js_1.confirmLetters)('Redrive', { ...parameters, consumer }, groups, [
        (0, markup_js_1.html) `<p>Each is sent to the queue of <bdi>${consumer}</bdi> again, with fresh attempts. Steps that are done are not repeated.</p>`,
        leftOut && (0, components_js_1.notice)('warn', leftOut),
        (0, dead_letters_js_1.totalOf)(groups) > 1 && (0, markup_js_1.html) `<div class="fields">${(0, components_js_1.field)('Messages a second', rate)}</div>`,
    ]);
}
/** Quicker than asking the store about every letter's steps a second time. */
function subtract(all, some) {
    const causeOf = ({ filter }) => JSON.stringify((0, filter_js_1.narrowedTo)(filter));
    const counts = new Map(some.map((group) => [causeOf(group), group.count]));
    return all
        .map((group) => ({ ...group, count: group.count - (counts.get(causeOf(group)) ?? 0) }))
        .filter(({ count }) => count > 0);
}
function chooseConsumer(groups, parameters) {
    const names = [...new Set(groups.map(({ consumer }) => consumer))];
    const countOf = (name) => (0, dead_letters_js_1.totalOf)(groups.filter(({ consumer }) => consumer === name));
    return {
        title: 'Redrive for which consumer?',
        section: 'dead-letters',
        content: [
            (0, components_js_1.card)('Each consumer has its own queue', (0, components_js_1.table)(names, [
                {
                    label: 'Consumer',
                    cell: (consumer) => (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('redrive', { ...parameters, consumer })}">${consumer}</a>`,
                },
                { label: 'Dead letters', kind: 'number', cell: (name) => (0, markup_js_1.figure)(countOf(name)) },
            ])),
            (0, markup_js_1.html) `<div>${(0, components_js_1.button)((0, confirmation_js_1.backTo)(parameters), 'Cancel')}</div>`,
        ],
    };
}
async function redrive(visit) {
    const filter = { ...(0, filter_js_1.filterOf)((0, filter_js_1.filterParameters)(visit.query)), uncertain: false };
    const to = visit.consumers.get(filter.consumer ?? '')?.transport;
    if (!to)
        throw new refusal_js_1.Refusal(400, 'The console has no transport for that consumer.');
    const perSecond = Number(visit.form.get('perSecond') || Infinity);
    if (!(perSecond >= LEAST_RATE))
        throw new refusal_js_1.Refusal(400, `The rate must be at least ${LEAST_RATE}.`);
    return (0, confirmation_js_1.beginOnLetters)(visit, 'Redrive', filter, async (batches, task) => {
        const { actor, stop: { signal }, } = task;
        const skipped = [];
        for (const batch of batches()) {
            const before = task.done;
            // The store spaces the sends within a batch. This is the space between two batches.
            if (before > 0)
                await (0, promises_1.setTimeout)(1000 / perSecond, undefined, { signal }).catch(() => { });
            const result = await visit.store.deadLetters.redrive(batch, {
                ...{ to, perSecond, actor, signal },
                onProgress(progress) {
                    task.done = before + progress.redriven + progress.skipped;
                },
            });
            skipped.push(...result.skipped);
        }
        return (0, progress_js_1.report)('Redrove', task, skipped);
    });
}
