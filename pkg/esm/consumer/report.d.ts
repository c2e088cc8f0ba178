import type { Clock } from '../clock.js';
import type { AuditEntry, AuditRecord } from '../store/audit.js';
import type { MessageFacts } from '../store/commands.js';
import type { Settings } from './options.js';
import type { Observation } from './telemetry.js';
export type Warn = (code: string, text: string) => void;
/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
export declare function createWarn(consumer: string, clock: Clock): Warn;
interface News extends AuditEntry, Pick<AuditRecord, 'deadLetterId'> {
    readonly isNewDeadLetter?: boolean;
    /** What `error` sums up. */
    readonly thrown?: unknown;
}
/** Tells those who listen what has happened to one delivery. */
export type Report = (news: News) => void;
export declare function createReport({ settings: { clock, onAudit, onError }, warn }: {
    settings: Settings;
    warn: Warn;
}, facts: MessageFacts, observation: Observation | undefined): Report;
export {};
