import { issueDetails } from '../boundary/errors.js';
import { InvalidMessageError } from '../index.js';
import { emitWarning } from './warning.js';
const MAX_IDENTIFIER_LENGTH = 256;
/** Takes any value: one that the contract refused may lack some identifiers, or all. */
export function identifiersOf(contract, value) {
    const names = [...(contract.idempotencyKey ?? []), ...contract.auditFields];
    return Object.fromEntries(names.flatMap((name) => {
        const field = Object(value)[name];
        if (typeof field === 'string')
            return [[name, field.slice(0, MAX_IDENTIFIER_LENGTH)]];
        return typeof field === 'number' || typeof field === 'boolean' ? [[name, field]] : [];
    }));
}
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
