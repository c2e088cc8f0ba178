import { callAuditHook } from '../telemetry/audit.js';
import { type AuditRecord, summarize } from './audit.js';
import type { Message } from './message.js';
import type { Settings } from './options.js';
import type { Observation } from './telemetry.js';
import type { Warn } from './warnings.js';

type Details = Pick<
  AuditRecord,
  'attempt' | 'reason' | 'delayMs' | 'deadLetterId' | 'error' | 'paths'
>;

/** Writes one delivery's audit records, and tells those who listen. */
export interface Report {
  draft(event: AuditRecord['event'], details?: Details): AuditRecord;
  publish(record: AuditRecord, isNewDeadLetter?: boolean): void;
}

export function createReport(
  { settings: { name, onAudit }, warn }: { settings: Settings; warn: Warn },
  { key, identifiers, version, body }: Message,
  messageId: string | undefined,
  observation: Observation | undefined,
): Report {
  const jobKey = key?.toString('hex');
  const bytes = body.length;

  const warnOfHook = (thrown: unknown) =>
    warn('AUDIT_HOOK_FAILED', `onAudit threw ${summarize(thrown).name}. No outcome is changed.`);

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
      if (onAudit) void callAuditHook(onAudit, structuredClone(record), warnOfHook);
    },
  };
}
