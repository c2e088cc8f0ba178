"use strict";
// Reading dead letters, and an operator's two verdicts on one short of sending it again.
Object.defineProperty(exports, "__esModule", { value: true });
exports.list = list;
exports.show = show;
exports.discard = discard;
exports.resolve = resolve;
const options_js_1 = require("../options.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const results_js_1 = require("./results.js");
/** Only an `open` one waits for an operator. This list may gain members. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];
async function list(records, options = {}) {
    const { state = 'open', after = '0', limit = 100, ...filter } = options;
    if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    const page = { state, after: (0, dead_letter_filter_js_1.checkId)(after), limit: (0, options_js_1.wholeNumber)(limit, 'limit', 1, 10_000) };
    return records.list((0, dead_letter_filter_js_1.selectionOf)(filter), page);
}
async function show(records, id, { body = false, ...rest } = {}) {
    (0, options_js_1.warnOfUnknown)(rest, 'deadLetters.show');
    (0, options_js_1.warnOfType)(body, 'boolean', 'body');
    return records.show((0, dead_letter_filter_js_1.checkId)(id), Boolean(body));
}
async function discard(records, filter) {
    const selection = (0, dead_letter_filter_js_1.selectionOf)(filter);
    if (Object.values(selection).every((value) => value === undefined)) {
        throw new TypeError('discard needs a filter. For all dead letters, pass { until: new Date() }.');
    }
    return records.discard(selection);
}
/** Returns the name of the step that it resolved. */
async function resolve(records, id, resolution) {
    const { as, step: named, result, ...rest } = resolution;
    (0, options_js_1.refuseUnknown)(rest, 'resolve');
    if (as !== 'sent' && as !== 'not-sent')
        throw new TypeError("as must be 'sent' or 'not-sent'.");
    if (as === 'not-sent' && result !== undefined) {
        throw new TypeError('A step that was not sent has no result.');
    }
    const letter = await show(records, id);
    if (!letter)
        throw new Error(`There is no dead letter ${id}.`);
    const { uncertainSteps } = letter;
    if (named === undefined && uncertainSteps.length > 1) {
        throw new Error(`Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`);
    }
    const step = named ?? uncertainSteps[0];
    if (await records.resolve({ id: letter.id, step, as, result: (0, results_js_1.toStored)(result) }))
        return step;
    throw new Error(`Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}.`);
}
