import type { ErrorSummary } from '../store/commands.js';
import type { Claimed } from '../store/records.js';
import type { Settings } from './options.js';
type Response = {
    readonly action: 'dead-letter';
    readonly reason: string;
    readonly pauseMs?: number;
} | {
    readonly action: 'retry' | 'wait' | 'run-again' | 'store-down';
    readonly delayMs: number;
} | {
    readonly action: 'lease-lost';
};
export declare function respondTo(error: unknown, { attempt, deferrals, ageMs }: Claimed, { retry, clock, isTerminal }: Settings, hasTransacted: boolean): Response;
/** A test that throws, or returns a promise, has not said yes. */
export declare function holds(test: ((error: unknown) => unknown) | undefined, error: unknown): boolean;
/** Takes anything that can be thrown, a revoked proxy included. */
export declare function summarize(thrown: unknown): ErrorSummary;
/** An error's message and those of its first causes, for a dead letter and nowhere else. */
export declare function explain(thrown: unknown): string;
/** Likewise their stacks, which begin with the messages. */
export declare function stackOf(thrown: unknown): string | undefined;
export {};
