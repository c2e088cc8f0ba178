import type { RetryPolicy } from './consumer-api.js';
type Response = {
    readonly action: 'dead-letter';
    readonly reason: string;
    readonly pauseMs?: number;
} | {
    readonly action: 'retry' | 'wait';
    readonly delayMs: number;
} | {
    readonly action: 'store-down' | 'lease-lost';
};
/** What to do about a failed attempt. `ageMs` is the time since the job's first claim. */
export declare function respondTo(error: unknown, attempt: number, ageMs: number, retry: RetryPolicy): Response;
export {};
