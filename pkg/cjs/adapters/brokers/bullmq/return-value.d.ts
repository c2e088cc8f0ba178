/**
 * A result as BullMQ can store it, which is by `JSON.stringify`. That throws for a big integer or a
 * cycle, and the job would fail. A big integer becomes its digits, a map an object and a set an array.
 */
export declare function returnValueOf(value: unknown, ancestors?: readonly unknown[]): unknown;
