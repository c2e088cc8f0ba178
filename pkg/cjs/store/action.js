"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.actionOf = actionOf;
// What the calls by which an operator changes the store have in common.
const options_js_1 = require("../options.js");
function actionOf(options, call) {
    (0, options_js_1.optionalObject)(options, `${call}'s options`, '{ dryRun: true }');
    const { actor, dryRun = false, ...rest } = options ?? {};
    (0, options_js_1.refuseUnknown)(rest, call);
    if (actor !== undefined)
        (0, options_js_1.checkName)(actor, 'actor');
    if (typeof dryRun !== 'boolean')
        throw new TypeError('dryRun must be true or false.');
    return { actor, isDryRun: dryRun };
}
