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
