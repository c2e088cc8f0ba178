"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.eraseCommand = eraseCommand;
exports.pruneCommand = pruneCommand;
// The two ways in which anything leaves a store: erasure and pruning.
const options_js_1 = require("../options.js");
const action_js_1 = require("./action.js");
const keys_js_1 = require("./keys.js");
function eraseCommand(subject, options) {
    const subjectHash = (0, keys_js_1.checkedSubjectHash)(subject);
    // In a body that could not be read, a number may as well be a quantity as an id.
    const isDistinctive = Number.isNaN(Number(subject));
    const mention = isDistinctive ? Buffer.from(JSON.stringify(subject)) : undefined;
    const tombstone = (0, keys_js_1.tombstoneOf)(subjectHash);
    return { subjectHash, mention, tombstone, ...(0, action_js_1.laterActionOf)(options, 'erase') };
}
const THIRTY_DAYS_MS = 30 * 86_400_000;
function pruneCommand(retention = {}) {
    (0, options_js_1.optionalObject)(retention, 'retention', '{ jobsMs: 86_400_000 }');
    const { jobsMs = THIRTY_DAYS_MS, deadLettersMs = THIRTY_DAYS_MS, batchSize = 1000, ...rest } = retention;
    (0, options_js_1.refuseUnknown)(rest, 'prune');
    return {
        jobsMs: (0, options_js_1.spanMs)(jobsMs, 'jobsMs', 0),
        deadLettersMs: (0, options_js_1.spanMs)(deadLettersMs, 'deadLettersMs', 0),
        batchSize: (0, options_js_1.wholeNumber)(batchSize, 'batchSize', 1, 1_000_000),
    };
}
