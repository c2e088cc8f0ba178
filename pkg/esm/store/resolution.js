// An operator's word on whether an uncertain step took effect.
import { refuseUnknown } from '../options.js';
import { actionOf } from './action.js';
import { narrowSelectionOf } from './dead-letter-filter.js';
import { openLetters, show } from './dead-letters.js';
import { toStored } from './results.js';
function verdictOf(resolution, call) {
    const { as, step, result, actor, ...rest } = resolution;
    refuseUnknown(rest, call);
    if (as !== 'sent' && as !== 'not-sent')
        throw new TypeError("as must be 'sent' or 'not-sent'.");
    if (as === 'not-sent' && result !== undefined) {
        throw new TypeError('A step that was not sent has no result.');
    }
    return { type: 'resolve', as, result: toStored(result), actor: actionOf({ actor }, call).actor };
}
/** Returns the name of the step that it resolved. */
export async function resolve(desk, id, resolution) {
    const verdict = verdictOf(resolution, 'resolve');
    const letter = await show(desk, id);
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
export async function resolveAll(desk, filter, options) {
    const selection = narrowSelectionOf(filter, 'resolveAll');
    const { dryRun, ...resolution } = { ...options };
    const verdict = verdictOf(resolution, 'resolveAll');
    const { isDryRun } = actionOf({ dryRun }, 'resolveAll');
    const { step: named } = resolution;
    if (named !== undefined && typeof named !== 'string')
        throw new TypeError('step must be a string.');
    const report = { resolved: [], skipped: [] };
    const { letters } = await openLetters(desk, selection);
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
