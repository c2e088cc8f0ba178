"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createReport = createReport;
const audit_js_1 = require("../telemetry/audit.js");
const audit_js_2 = require("./audit.js");
function createReport({ settings: { name, onAudit }, warn }, { key, identifiers, version, body }, messageId, observation) {
    const jobKey = key?.toString('hex');
    const bytes = body.length;
    const warnOfHook = (thrown) => warn('AUDIT_HOOK_FAILED', `onAudit threw ${(0, audit_js_2.summarize)(thrown).name}. No outcome is changed.`);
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
                void (0, audit_js_1.callAuditHook)(onAudit, structuredClone(record), warnOfHook);
        },
    };
}
