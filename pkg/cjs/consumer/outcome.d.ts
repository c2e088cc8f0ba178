/** Why a message was put off without spending an attempt. This list may gain members. */
export type DeferralReason = 'IN_PROGRESS' | 'NOT_DUE' | 'RATE_LIMITED' | 'LEASE_LOST' | 'STORE_UNAVAILABLE' | 'WRONG_CALL';
/** What became of one delivery, and so what to tell the broker. */
export type Outcome<Result = unknown> = 
/** The handler ran and its result is committed. Acknowledge. */
{
    readonly status: 'completed';
    readonly result: Result;
}
/** Completed earlier; the handler did not run. Acknowledge. An erased job has no result. */
 | {
    readonly status: 'duplicate';
    readonly result: Result | undefined;
}
/** The bytes and the reason are committed. Settle as failed, and never redeliver. */
 | {
    readonly status: 'dead-lettered';
    readonly reason: string;
    readonly deadLetterId: string;
}
/** A temporary failure, which spent an attempt. Redeliver after `delayMs`. */
 | {
    readonly status: 'retry';
    readonly delayMs: number;
}
/** No attempt was spent. Redeliver after `delayMs`. */
 | {
    readonly status: 'deferred';
    readonly delayMs: number;
    readonly reason: DeferralReason;
};
