// What the calls by which an operator changes the store have in common.
import { checkName, optionalObject, refuseUnknown } from '../options.js';
export function actionOf(options, call) {
    optionalObject(options, `${call}'s options`, '{ dryRun: true }');
    const { actor, dryRun = false, ...rest } = options ?? {};
    refuseUnknown(rest, call);
    if (actor !== undefined)
        checkName(actor, 'actor');
    if (typeof dryRun !== 'boolean')
        throw new TypeError('dryRun must be true or false.');
    return { actor, isDryRun: dryRun };
}
/**
 * For a call that took no options in 0.1.0, and may therefore have been given to `map`, whose
 * second argument is an index.
 */
export function laterActionOf(options, call) {
    return actionOf(typeof options === 'number' ? undefined : options, call);
}
