"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.confirmResolve = confirmResolve;
exports.resolve = resolve;
const built_in_js_1 = require("../../boundary/contract/built-in.js");
const index_js_1 = require("../../index.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
const dead_letter_js_1 = require("../pages/dead-letter.js");
const refusal_js_1 = require("../refusal.js");
const confirmation_js_1 = require("./confirmation.js");
const progress_js_1 = require("./progress.js");
async function confirmResolve(visit) {
    const parameters = (0, filter_js_1.filterParameters)(visit.query);
    const groups = await visit.store.deadLetters.summary({
        ...(0, filter_js_1.filterOf)(parameters),
        uncertain: true,
    });
    if (groups.length === 0) {
        return (0, confirmation_js_1.cannot)('Nothing to resolve', 'No open dead letter here has an uncertain step.', (0, confirmation_js_1.backTo)(parameters));
    }
    const anyStep = (0, components_js_1.field)('Step, if different ones are uncertain', (0, markup_js_1.html) `<input name="step" autocapitalize="off">`);
    return (0, confirmation_js_1.confirmLetters)('Resolve', parameters, groups, [
        (0, markup_js_1.html) `<fieldset><legend>Ask the provider. Did the step take effect?</legend>
<label><input type="radio" name="as" value="sent" required><b>Sent.</b> A redrive will not repeat it.</label>
<label><input type="radio" name="as" value="not-sent"><b>Not sent.</b> A redrive will call it again.</label>
</fieldset>`,
        parameters.id === undefined
            ? (0, markup_js_1.html) `<div class="fields">${anyStep}</div>`
            : await fieldsForOne(visit),
    ]);
}
async function fieldsForOne(visit) {
    const { jobKey, uncertainSteps } = await (0, dead_letter_js_1.findLetter)(visit, false);
    const job = jobKey === undefined ? undefined : await visit.store.history({ jobKey });
    const steps = job?.steps.filter(({ name }) => uncertainSteps.includes(name)) ?? [];
    return [
        steps.map(({ name, key }) => (0, markup_js_1.html) `<p class="quiet">The provider's key for <bdi>${name}</bdi> is <code>${key}</code></p>`),
        (0, markup_js_1.html) `<div class="fields">
${(0, components_js_1.field)('Step', (0, components_js_1.select)('step', uncertainSteps.map((name) => [name, name])))}
${(0, components_js_1.field)('If sent, what ctx.once is to return, as JSON (optional)', (0, markup_js_1.html) `<input name="result" autocapitalize="off">`, 'wide')}
</div>`,
    ];
}
async function resolve(visit) {
    const { form, query, store } = visit;
    const parameters = (0, filter_js_1.filterParameters)(query);
    const as = form.get('as');
    if (as !== 'sent' && as !== 'not-sent')
        throw new refusal_js_1.Refusal(400, 'Choose whether it was sent.');
    const resolution = { as, step: form.get('step') || undefined, result: resultOf(form) };
    const filter = { ...(0, filter_js_1.filterOf)(parameters), uncertain: true };
    return (0, confirmation_js_1.beginOnLetters)(visit, 'Resolve', filter, async (batches, task) => {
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
            (0, progress_js_1.report)('Resolved', task, skipped),
            (0, markup_js_1.html) `<p>They stay open until they are redriven.</p>`,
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
        throw new refusal_js_1.Refusal(400, 'A step that was not sent has no result.');
    const decoded = (0, index_js_1.tryDecodeForConsume)(text, built_in_js_1.anyJson);
    if (decoded.ok)
        return decoded.value;
    throw new refusal_js_1.Refusal(400, `The result ${decoded.error.issues[0].message}. Text stands in double quotes.`);
}
