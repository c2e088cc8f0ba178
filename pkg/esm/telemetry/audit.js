import { issueDetails } from '../boundary/errors.js';
import { InvalidMessageError } from '../index.js';
import { emitWarning } from '../warnings.js';
export function maskedPathsOf(error) {
    if (!(error instanceof InvalidMessageError) || error.issues.length === 0)
        return undefined;
    return issueDetails(error).map(({ maskedPath }) => maskedPath);
}
/** Gives a hook the record without the members that say nothing. It never rejects. */
export async function callAuditHook(onAudit, record, onFailure = warnOfHook) {
    try {
        const members = Object.entries(record).filter(([, value]) => value !== undefined);
        await onAudit(Object.fromEntries(members));
    }
    catch (thrown) {
        onFailure(thrown);
    }
}
function warnOfHook() {
    emitWarning('AUDIT_HOOK_FAILED', 'onAudit threw. No result is changed.');
}
