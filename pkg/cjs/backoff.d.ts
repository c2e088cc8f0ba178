export interface BackoffPolicy {
    readonly baseMs: number;
    readonly maxMs: number;
}
/**
 * The wait after failure number `failures` (from 1), in whole milliseconds. The ceiling doubles from
 * `baseMs` to `maxMs`, and the wait is drawn from its upper half: jobs that failed together spread
 * out, and none comes straight back.
 */
export declare function backoffMs(failures: number, { baseMs, maxMs }: BackoffPolicy, random?: () => number): number;
