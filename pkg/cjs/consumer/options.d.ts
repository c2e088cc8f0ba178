import { type Envelope } from '../boundary/envelope.js';
import type { Clock } from '../clock.js';
import { type Contract } from '../index.js';
import type { AuditRecord } from '../store/audit.js';
import type { JobRecords } from '../store/records.js';
import type { ConsumerStore } from '../store/store.js';
import type { Delivery, RetryPolicy } from '../transport/delivery.js';
import type { JobContext } from './context.js';
/** What a consumer and a router both take. */
export interface CommonOptions {
    /** Scopes the job records: under a new name, every job is new. */
    readonly name: string;
    readonly store: ConsumerStore;
    /** What messages arrive in. The contract and its size limit are for the message inside. */
    readonly envelope?: Envelope | undefined;
    /** Called for each claim and outcome. It is not awaited, and its failure changes no outcome. */
    readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
    /**
     * Given what a handler or the store threw, or why a message was refused, with the audit record of
     * the outcome. The error may quote the payload. It is not awaited, and changes no outcome.
     */
    readonly onError?: ((error: unknown, info: AuditRecord) => unknown) | undefined;
}
export interface ConsumerOptions<Message, Result> extends CommonOptions {
    /** It must have an `idempotencyKey`, unless `key` is given. */
    readonly contract: Contract<Message, string, unknown>;
    handler(job: Message, ctx: JobContext): Result | Promise<Result>;
    /**
     * The JSON values that tell this job from others, in place of the contract's `idempotencyKey`. It
     * gets the message as it was sent, before `parse` and `upgrade`.
     */
    readonly key?: ((message: any, delivery: Delivery) => readonly unknown[]) | undefined;
    /** Says which errors no retry can cure. Their jobs are dead-lettered as `TERMINAL_ERROR`. */
    readonly isTerminal?: ((error: unknown) => boolean) | undefined;
    /** Whether `ready()` pauses once ten different jobs in a row have failed. Default true. */
    readonly breaker?: boolean | undefined;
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
type AnyOptions = ConsumerOptions<unknown, unknown>;
interface CommonSettings extends Omit<CommonOptions, 'store'> {
    readonly records: JobRecords;
}
export interface Settings extends CommonSettings, Pick<AnyOptions, 'contract' | 'handler' | 'key' | 'isTerminal'> {
    readonly clock: Clock;
    readonly retry: RetryPolicy;
    readonly leaseMs: number;
    readonly timeoutMs: number;
    readonly hasBreaker: boolean;
    readonly ignoresConflicts: boolean;
}
export declare function commonSettings(options: CommonOptions, call: string): CommonSettings;
export declare function consumerSettings(options: AnyOptions, clock: Clock): Settings;
export {};
