"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.resolve = resolve;
exports.resolveAll = resolveAll;
// An operator's word on whether an uncertain step took effect.
const options_js_1 = require("../options.js");
const action_js_1 = require("./action.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letters_js_1 = require("./dead-letters.js");
const results_js_1 = require("./results.js");
function verdictOf(resolution, call) {
    const { as, step, result, actor, ...rest } = resolution;
    (0, options_js_1.refuseUnknown)(rest, call);
    if (as !== 'sent' && as !== 'not-sent')
        throw new TypeError("as must be 'sent' or 'not-sent'.");
    if (as === 'not-sent' && result !== undefined) {
        throw new TypeError('A step that was not sent has no result.');
    }
    return { type: 'resolve', as, result: (0, results_js_1.toStored)(result), actor: (0, action_js_1.actionOf)({ actor }, call).actor };
}
/** Returns the name of the step that it resolved. */
async function resolve(desk, id, resolution) {
    const verdict = verdictOf(resolution, 'resolve');
    const letter = await (0, dead_letters_js_1.show)(desk, id);
    if (!letter)
        throw new Error(`There is no dead letter ${id}.`);
    const { uncertainSteps } = letter;
    const { step: named } = resolution;
    if (named === undefined && uncertainSteps.length > 1) {
        throw new Error(`Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`);
    }
    const step = named ?? uncertainSteps[0];
    if (await desk.ledger.run({ ...verdict, id: letter.id, step }))
        return step;
    throw new Error(`Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}.`);
}
async function resolveAll(desk, filter, options) {
    const selection = (0, dead_letter_filter_js_1.narrowSelectionOf)(filter, 'resolveAll');
    const { dryRun, ...resolution } = { ...options };
    const verdict = verdictOf(resolution, 'resolveAll');
    const { isDryRun } = (0, action_js_1.actionOf)({ dryRun }, 'resolveAll');
    const { step: named } = resolution;
    if (named !== undefined && typeof named !== 'string')
        throw new TypeError('step must be a string.');
    const report = { resolved: [], skipped: [] };
    const { letters } = await (0, dead_letters_js_1.openLetters)(desk, selection);
    for await (const { id, uncertainSteps } of letters) {
        const steps = uncertainSteps.filter((name) => name === (named ?? name));
        if (steps.length === 0)
            continue;
        const [step] = steps;
        if (steps.length > 1) {
            report.skipped.push({ id, reason: 'SEVERAL_STEPS', detail: steps.join(', ') });
        }
        else if (isDryRun || (await desk.ledger.run({ ...verdict, id, step }))) {
            report.resolved.push({ id, step });
        }
        else {
            report.skipped.push({ id, reason: 'NO_LONGER_UNCERTAIN' });
        }
    }
    return report;
}
