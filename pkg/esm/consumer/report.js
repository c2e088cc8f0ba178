import { callAuditHook } from '../telemetry/audit.js';
import { emitWarning } from '../warnings.js';
import { summarize } from './failure.js';
const QUIET_MS = 60_000;
/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
export function createWarn(consumer, clock) {
    const quietUntil = new Map();
    return (code, text) => {
        if (clock.monotonic() < (quietUntil.get(code) ?? 0))
            return;
        quietUntil.set(code, clock.monotonic() + QUIET_MS);
        emitWarning(code, `Consumer ${consumer}: ${text}`);
    };
}
export function createReport({ settings: { clock, onAudit, onError }, warn }, facts, observation) {
    if (!observation && !onAudit && !onError)
        return () => { };
    // Each hook gets a copy, since the record's parts may yet be stored.
    const call = (hook, record, name) => void callAuditHook(hook, structuredClone(record), (thrown) => {
        const code = name === 'onAudit' ? 'AUDIT_HOOK_FAILED' : 'ERROR_HOOK_FAILED';
        warn(code, `${name} threw ${summarize(thrown).name}. No outcome is changed.`);
    });
    return ({ isNewDeadLetter = false, thrown, ...entry }) => {
        const { consumer, key, identifiers, version, bytes, messageId } = facts;
        const at = new Date(clock.now());
        const jobKey = key;
        const record = { at, consumer, jobKey, identifiers, version, bytes, messageId, ...entry };
        observation?.record(record, isNewDeadLetter);
        if (onAudit)
            call(onAudit, record, 'onAudit');
        const hasFailed = entry.error && entry.event !== 'completed';
        if (onError && hasFailed)
            call((info) => onError(thrown, info), record, 'onError');
    };
}
