"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.confirmationForm = confirmationForm;
exports.begin = begin;
exports.backTo = backTo;
exports.confirmLetters = confirmLetters;
exports.cannot = cannot;
exports.beginOnLetters = beginOnLetters;
// The form that confirms an action, and what holds the action to the number on its button.
const node_crypto_1 = require("node:crypto");
const dead_letters_js_1 = require("../../store/dead-letters.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const layout_js_1 = require("../layout.js");
const markup_js_1 = require("../markup.js");
const causes_js_1 = require("../pages/causes.js");
const refusal_js_1 = require("../refusal.js");
const visit_js_1 = require("../visit.js");
const progress_js_1 = require("./progress.js");
function confirmationForm({ action, fields, content, label, isFinal, back, }) {
    return (0, markup_js_1.html) `<form class="card inset" method="post" action="${action}">
${(0, components_js_1.hiddenFields)({ ...fields, task: (0, node_crypto_1.randomUUID)() })}
${content}
<div class="row"><button class="button ${isFinal ? 'danger' : 'primary'}">${label}</button>${(0, components_js_1.button)(back, 'Cancel')}</div>
</form>`;
}
async function begin(visit, plan) {
    const { tasks, form, operator } = visit;
    const id = form.get('task') ?? '';
    if (!/^[\w-]{36}$/.test(id))
        throw new refusal_js_1.Refusal(400, 'This action has not been confirmed.');
    await tasks.start(id, { ...plan, actor: operator.name });
    // A redirect may lead to another instance, which knows nothing of the result.
    if (tasks.find(id)?.end)
        return (0, progress_js_1.progress)({ ...visit, query: { task: id } });
    return (0, layout_js_1.redirect)((0, markup_js_1.address)('progress', { task: id }));
}
function backTo(parameters) {
    return parameters.id
        ? (0, markup_js_1.address)('dead-letter', { id: parameters.id })
        : (0, markup_js_1.address)('dead-letters', parameters);
}
const MOST_CAUSES = 10;
/** The page that confirms `verb` for the letters of `groups`. */
function confirmLetters(verb, parameters, groups, content) {
    const total = (0, dead_letters_js_1.totalOf)(groups);
    const label = `${verb} ${(0, markup_js_1.counted)(total, 'dead letter')}`;
    const chips = (0, filter_js_1.describeFilter)(parameters).map(([, text]) => (0, markup_js_1.html) `<span class="chip">${text}</span>`);
    const title = groups.length > MOST_CAUSES
        ? `The largest ${MOST_CAUSES} of ${(0, markup_js_1.figure)(groups.length)} causes`
        : (0, markup_js_1.counted)(groups.length, 'cause');
    return {
        title: `${label}?`,
        section: 'dead-letters',
        content: [
            (0, markup_js_1.html) `<div class="row">${chips.length > 0 ? chips : (0, markup_js_1.html) `<span class="chip">No filter</span>`}</div>`,
            (0, components_js_1.card)(title, (0, causes_js_1.causeTable)(groups.slice(0, MOST_CAUSES))),
            confirmationForm({
                action: (0, markup_js_1.address)(verb.toLowerCase(), parameters),
                fields: { count: String(total), throughId: (0, dead_letters_js_1.lastIdOf)(groups) },
                content,
                label,
                isFinal: verb === 'Discard',
                back: backTo(parameters),
            }),
        ],
    };
}
/** In place of a confirmation. */
function cannot(title, why, back) {
    return {
        title,
        section: 'dead-letters',
        content: [(0, components_js_1.notice)('warn', why), (0, markup_js_1.html) `<div>${(0, components_js_1.button)(back, 'Back')}</div>`],
    };
}
const IDS_IN_A_PAGE = 10_000;
const IDS_IN_A_BATCH = 500;
/**
 * Begins an action on the confirmed letters. `throughId` keeps out newer ones, but a redriven
 * letter that fails again reopens under its old id. So the ids are listed and counted first, and
 * `run` is given only those.
 */
function beginOnLetters(visit, verb, filter, run) {
    const { store, form, query } = visit;
    const total = Number((0, visit_js_1.digits)(form.get('count'), 'The confirmed number'));
    const throughId = (0, visit_js_1.digits)(form.get('throughId'), 'The last id');
    const { subject, ...shown } = (0, filter_js_1.filterParameters)(query);
    return begin(visit, {
        title: `${verb} ${(0, markup_js_1.counted)(total, 'dead letter')}`,
        total,
        back: backTo(shown),
        async run(task) {
            const ids = [];
            for (let isFull = true; isFull && ids.length <= total;) {
                const page = await store.deadLetters.list({
                    ...filter,
                    throughId,
                    after: ids.at(-1),
                    limit: IDS_IN_A_PAGE,
                });
                ids.push(...page.map(({ id }) => id));
                isFull = page.length === IDS_IN_A_PAGE;
            }
            if (ids.length > total) {
                throw new Error(`More than the ${(0, markup_js_1.figure)(total)} that you confirmed match now, so nothing was done. Look again.`);
            }
            function* batches() {
                for (let at = 0; at < ids.length && !task.stop.signal.aborted; at += IDS_IN_A_BATCH) {
                    yield { ids: ids.slice(at, at + IDS_IN_A_BATCH) };
                }
            }
            return run(batches, task);
        },
    });
}
