export type RefusalStatus = 400 | 401 | 413 | 415 | 422;
/** Why a request is turned away. The message is sent to whoever made the request. */
export declare class Refusal extends Error {
    readonly status: RefusalStatus;
    readonly code: string;
    constructor(status: RefusalStatus, code: string, message: string, cause?: unknown);
    /** As RFC 9457 has it. With no `type`, the title must be the status's own phrase. */
    toProblem(requestId: string): string;
}
