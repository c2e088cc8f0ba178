import { type Contract } from '../index.js';
import type { AuditRecord } from './audit.js';
import type { RetryPolicy } from './consumer-api.js';
import type { JobContext } from './context.js';
import type { JobRecords } from './records.js';
/** What `postgresStore` returns. How a consumer talks to it is private to this package. */
export interface ConsumerStore {
    readonly '~records': unknown;
}
export interface ConsumerOptions<Message, Result> {
    /** Scopes the job records: under a new name, every job is new. */
    readonly name: string;
    /** It must have an `idempotencyKey`. */
    readonly contract: Contract<Message>;
    readonly store: ConsumerStore;
    handler(job: Message, ctx: JobContext): Result | Promise<Result>;
    /** Called for each claim and outcome. It is not awaited, and its failure changes no outcome. */
    readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
    readonly retry?: {
        readonly [K in keyof RetryPolicy]?: number | undefined;
    } | undefined;
    /** How long a dead worker's job waits to be taken over. A live one renews it. Default 30 s. */
    readonly leaseMs?: number | undefined;
    /** How long one attempt may take. Default 10 minutes. */
    readonly timeoutMs?: number | undefined;
    /** For other content under a known key and version. Default `'dead-letter'`. */
    readonly onConflict?: 'dead-letter' | 'duplicate' | undefined;
}
export interface Settings extends Pick<ConsumerOptions<unknown, unknown>, 'handler' | 'onAudit'> {
    readonly name: string;
    readonly contract: Contract<unknown>;
    readonly records: JobRecords;
    readonly retry: RetryPolicy;
    readonly leaseMs: number;
    readonly timeoutMs: number;
    readonly ignoresConflicts: boolean;
}
export declare function resolveSettings(options: ConsumerOptions<unknown, unknown>): Settings;
/** A length of time that only the database counts, and so may be more than a timer takes. */
export declare function spanMs(value: unknown, what: string, min: number): number;
/** Names of consumers and steps are stored and compared as they are. */
export declare function checkName(value: unknown, what: string): void;
