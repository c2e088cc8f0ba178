import { callAuditHook } from '../telemetry/audit.js';
import { summarize } from './audit.js';
export function createReport({ settings: { name, onAudit }, warn }, { key, identifiers, version, body }, messageId, observation) {
    const jobKey = key?.toString('hex');
    const bytes = body.length;
    const warnOfHook = (thrown) => warn('AUDIT_HOOK_FAILED', `onAudit threw ${summarize(thrown).name}. No outcome is changed.`);
    return {
        draft(event, details) {
            const at = new Date();
            return {
                at,
                consumer: name,
                event,
                jobKey,
                identifiers,
                version,
                bytes,
                messageId,
                ...details,
            };
        },
        publish(record, isNewDeadLetter = false) {
            observation?.record(record, isNewDeadLetter);
            // A copy, since the record's parts may yet be stored.
            if (onAudit)
                void callAuditHook(onAudit, structuredClone(record), warnOfHook);
        },
    };
}
