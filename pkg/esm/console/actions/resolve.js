import { anyJson } from '../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../index.js';
import { field, select } from '../components.js';
import { filterOf, filterParameters } from '../filter.js';
import { html } from '../markup.js';
import { findLetter } from '../pages/dead-letter.js';
import { Refusal } from '../refusal.js';
import { backTo, beginOnLetters, cannot, confirmLetters } from './confirmation.js';
import { report } from './progress.js';
export async function confirmResolve(visit) {
    const parameters = filterParameters(visit.query);
    const groups = await visit.store.deadLetters.summary({
        ...filterOf(parameters),
        uncertain: true,
    });
    if (groups.length === 0) {
        return cannot('Nothing to resolve', 'No open dead letter here has an uncertain step.', backTo(parameters));
    }
    const anyStep = field('Step, if different ones are uncertain', html `<input name="step" autocapitalize="off">`);
    return confirmLetters('Resolve', parameters, groups, [
        html `<fieldset><legend>Ask the provider. Did the step take effect?</legend>
<label><input type="radio" name="as" value="sent" required><b>Sent.</b> A redrive will not repeat it.</label>
<label><input type="radio" name="as" value="not-sent"><b>Not sent.</b> A redrive will call it again.</label>
</fieldset>`,
        parameters.id === undefined
            ? html `<div class="fields">${anyStep}</div>`
            : await fieldsForOne(visit),
    ]);
}
async function fieldsForOne(visit) {
    const { jobKey, uncertainSteps } = await findLetter(visit, false);
    const job = jobKey === undefined ? undefined : await visit.store.history({ jobKey });
    const steps = job?.steps.filter(({ name }) => uncertainSteps.includes(name)) ?? [];
    return [
        steps.map(({ name, key }) => html `<p class="quiet">The provider's key for <bdi>${name}</bdi> is <code>${key}</code></p>`),
        html `<div class="fields">
${field('Step', select('step', uncertainSteps.map((name) => [name, name])))}
${field('If sent, what ctx.once is to return, as JSON (optional)', html `<input name="result" autocapitalize="off">`, 'wide')}
</div>`,
    ];
}
export async function resolve(visit) {
    const { form, query, store } = visit;
    const parameters = filterParameters(query);
    const as = form.get('as');
    if (as !== 'sent' && as !== 'not-sent')
        throw new Refusal(400, 'Choose whether it was sent.');
    const resolution = { as, step: form.get('step') || undefined, result: resultOf(form) };
    const filter = { ...filterOf(parameters), uncertain: true };
    return beginOnLetters(visit, 'Resolve', filter, async (batches, task) => {
        if (resolution.step === undefined)
            await refuseDifferentSteps(store, batches());
        const skipped = [];
        for (const batch of batches()) {
            const result = await store.deadLetters.resolveAll(batch, {
                ...resolution,
                actor: task.actor,
            });
            task.done += result.resolved.length + result.skipped.length;
            skipped.push(...result.skipped);
        }
        return [
            report('Resolved', task, skipped),
            html `<p>They stay open until they are redriven.</p>`,
        ];
    });
}
const MOST_STEPS_NAMED = 5;
/** The confirmation names no step, and "the mail was not sent" must not repeat a charge. */
async function refuseDifferentSteps(store, batches) {
    const steps = new Set();
    for (const batch of batches) {
        const { resolved } = await store.deadLetters.resolveAll(batch, { as: 'sent', dryRun: true });
        for (const { step } of resolved)
            steps.add(step);
        if (steps.size < 2)
            continue;
        const names = [...steps].slice(0, MOST_STEPS_NAMED).join(', ');
        throw new Error(`Different steps are uncertain, so nothing was done. Name one, such as: ${names}.`);
    }
}
function resultOf(form) {
    const text = form.get('result')?.trim();
    if (!text)
        return undefined;
    if (form.get('as') !== 'sent')
        throw new Refusal(400, 'A step that was not sent has no result.');
    const decoded = tryDecodeForConsume(text, anyJson);
    if (decoded.ok)
        return decoded.value;
    throw new Refusal(400, `The result ${decoded.error.issues[0].message}. Text stands in double quotes.`);
}
