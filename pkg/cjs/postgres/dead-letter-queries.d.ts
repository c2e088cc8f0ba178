import type { ErrorSummary } from '../consumer/audit.js';
import type { DeadLetterIssue } from '../consumer/records.js';
import type { Identifiers } from '../telemetry/audit.js';
import type { Query } from './database.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
/** Only an `open` one waits for an operator. This list may gain members. */
declare const DEAD_LETTER_STATES: readonly ['open', 'redriven', 'discarded', 'erased'];
export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];
export interface DeadLetter {
    readonly id: string;
    readonly consumer: string;
    readonly reason: string;
    readonly state: DeadLetterState;
    readonly jobKey: string | undefined;
    readonly identifiers: Identifiers;
    readonly messageId: string | undefined;
    readonly version: number | undefined;
    /** The body's true size. Only its first 16 MiB are kept. */
    readonly bytes: number;
    /** How often these bytes were set aside for this reason. */
    readonly deliveries: number;
    readonly createdAt: Date;
    readonly lastSeenAt: Date;
    readonly error: ErrorSummary | undefined;
    readonly issues: readonly DeadLetterIssue[];
    readonly hint: string | undefined;
    /** Steps that must be resolved before a redrive. */
    readonly uncertainSteps: readonly string[];
    /** Only on request, and gone once discarded or erased. */
    readonly body?: Buffer;
    /** Comes with the body, since it may quote the payload. */
    readonly errorMessage?: string;
}
export interface DeadLetterGroup {
    readonly consumer: string;
    readonly reason: string;
    readonly path: string | undefined;
    readonly version: number | undefined;
    readonly count: number;
    readonly oldestAt: Date;
    readonly newestAt: Date;
}
export interface ListOptions extends DeadLetterFilter {
    /** Default `'open'`. */
    readonly state?: DeadLetterState | 'any' | undefined;
    /** The last id of the page before. */
    readonly after?: string | undefined;
    /** Default 100, at most 10,000. */
    readonly limit?: number | undefined;
}
/** Over `dead_letters letter`. A conflicting message has a job's key, but is not that job's letter. */
export declare const UNCERTAIN_STEPS = "array(\n  select step.name from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key\n  where job.key = letter.job_key and job.dead_letter_id = letter.id and step.finished_at is null and step.open_calls <> '{}'\n  order by step.started_at, step.name)";
export declare function summary(query: Query, filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
export declare function list(query: Query, options?: ListOptions): Promise<DeadLetter[]>;
export declare function show(query: Query, id: string, { body }?: {
    readonly body?: boolean | undefined;
}): Promise<DeadLetter | undefined>;
export {};
