import { type AuditRecord } from './audit.js';
import type { Message } from './message.js';
import type { Settings } from './options.js';
import type { Observation } from './telemetry.js';
import type { Warn } from './warnings.js';
type Details = Pick<AuditRecord, 'attempt' | 'reason' | 'delayMs' | 'deadLetterId' | 'error' | 'paths'>;
/** Writes one delivery's audit records, and tells those who listen. */
export interface Report {
    draft(event: AuditRecord['event'], details?: Details): AuditRecord;
    publish(record: AuditRecord, isNewDeadLetter?: boolean): void;
}
export declare function createReport({ settings: { name, onAudit }, warn }: {
    settings: Settings;
    warn: Warn;
}, { key, identifiers, version, body }: Message, messageId: string | undefined, observation: Observation | undefined): Report;
export {};
