// The form that confirms an action, and what holds the action to the number on its button.
import { randomUUID } from 'node:crypto';
import { lastIdOf, totalOf } from '../../store/dead-letters.js';
import { button, card, hiddenFields, notice } from '../components.js';
import { describeFilter, filterParameters } from '../filter.js';
import { redirect } from '../layout.js';
import { address, counted, figure, html, } from '../markup.js';
import { causeTable } from '../pages/causes.js';
import { Refusal } from '../refusal.js';
import { digits } from '../visit.js';
import { progress } from './progress.js';
export function confirmationForm({ action, fields, content, label, isFinal, back, }) {
    return html `<form class="card inset" method="post" action="${action}">
${hiddenFields({ ...fields, task: randomUUID() })}
${content}
<div class="row"><button class="button ${isFinal ? 'danger' : 'primary'}">${label}</button>${button(back, 'Cancel')}</div>
</form>`;
}
export async function begin(visit, plan) {
    const { tasks, form, operator } = visit;
    const id = form.get('task') ?? '';
    if (!/^[\w-]{36}$/.test(id))
        throw new Refusal(400, 'This action has not been confirmed.');
    await tasks.start(id, { ...plan, actor: operator.name });
    // A redirect may lead to another instance, which knows nothing of the result.
    if (tasks.find(id)?.end)
        return progress({ ...visit, query: { task: id } });
    return redirect(address('progress', { task: id }));
}
export function backTo(parameters) {
    return parameters.id
        ? address('dead-letter', { id: parameters.id })
        : address('dead-letters', parameters);
}
const MOST_CAUSES = 10;
/** The page that confirms `verb` for the letters of `groups`. */
export function confirmLetters(verb, parameters, groups, content) {
    const total = totalOf(groups);
    const label = `${verb} ${counted(total, 'dead letter')}`;
    const chips = describeFilter(parameters).map(([, text]) => html `<span class="chip">${text}</span>`);
    const title = groups.length > MOST_CAUSES
        ? `The largest ${MOST_CAUSES} of ${figure(groups.length)} causes`
        : counted(groups.length, 'cause');
    return {
        title: `${label}?`,
        section: 'dead-letters',
        content: [
            html `<div class="row">${chips.length > 0 ? chips : html `<span class="chip">No filter</span>`}</div>`,
            card(title, causeTable(groups.slice(0, MOST_CAUSES))),
            confirmationForm({
                action: address(verb.toLowerCase(), parameters),
                fields: { count: String(total), throughId: lastIdOf(groups) },
                content,
                label,
                isFinal: verb === 'Discard',
                back: backTo(parameters),
            }),
        ],
    };
}
/** In place of a confirmation. */
export function cannot(title, why, back) {
    return {
        title,
        section: 'dead-letters',
        content: [notice('warn', why), html `<div>${button(back, 'Back')}</div>`],
    };
}
const IDS_IN_A_PAGE = 10_000;
const IDS_IN_A_BATCH = 500;
/**
 * Begins an action on the confirmed letters. `throughId` keeps out newer ones, but a redriven
 * letter that fails again reopens under its old id. So the ids are listed and counted first, and
 * `run` is given only those.
 */
export function beginOnLetters(visit, verb, filter, run) {
    const { store, form, query } = visit;
    const total = Number(digits(form.get('count'), 'The confirmed number'));
    const throughId = digits(form.get('throughId'), 'The last id');
    const { subject, ...shown } = filterParameters(query);
    return begin(visit, {
        title: `${verb} ${counted(total, 'dead letter')}`,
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
                throw new Error(`More than the ${figure(total)} that you confirmed match now, so nothing was done. Look again.`);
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
