"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.identifiersOf = identifiersOf;
exports.maskedPathsOf = maskedPathsOf;
exports.callAuditHook = callAuditHook;
const errors_js_1 = require("../boundary/errors.js");
const index_js_1 = require("../index.js");
const warning_js_1 = require("./warning.js");
const MAX_IDENTIFIER_LENGTH = 256;
/** Takes any value: one that the contract refused may lack some identifiers, or all. */
function identifiersOf(contract, value) {
    const names = [...(contract.idempotencyKey ?? []), ...contract.auditFields];
    return Object.fromEntries(names.flatMap((name) => {
        const field = Object(value)[name];
        if (typeof field === 'string')
            return [[name, field.slice(0, MAX_IDENTIFIER_LENGTH)]];
        return typeof field === 'number' || typeof field === 'boolean' ? [[name, field]] : [];
    }));
}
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
    (0, warning_js_1.emitWarning)('AUDIT_HOOK_FAILED', 'onAudit threw. No result is changed.');
}
