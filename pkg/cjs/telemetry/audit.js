"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.maskedPathsOf = maskedPathsOf;
exports.callAuditHook = callAuditHook;
const errors_js_1 = require("../boundary/errors.js");
const index_js_1 = require("../index.js");
const warnings_js_1 = require("../warnings.js");
function maskedPathsOf(error) {
    if (!(error instanceof index_js_1.InvalidMessageError) || error.issues.length === 0)
        return undefined;
    return (0, errors_js_1.issueDetails)(error).map(({ maskedPath }) => maskedPath);
}
/** Gives a hook the record without the members that say nothing. It never rejects. */
async function callAuditHook(onAudit, record, onFailure = warnOfHook) {
    try {
        const members = Object.entries(record).filter(([, value]) => value !== undefined);
        await onAudit(Object.fromEntries(members));
    }
    catch (thrown) {
        onFailure(thrown);
    }
}
function warnOfHook() {
    (0, warnings_js_1.emitWarning)('AUDIT_HOOK_FAILED', 'onAudit threw. No result is changed.');
}
