/**
 * The wait that a `Retry-After` value asks for, in whole milliseconds: 0 for a date that has passed,
 * undefined for a value that is missing or unreadable. A number is seconds, as in the header.
 * There is no upper bound but Number.MAX_SAFE_INTEGER, which is far more than a timer takes.
 */
export declare function retryAfterMs(value: string | number | null | undefined, now?: number): number | undefined;
