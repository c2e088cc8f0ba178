/** A larger result crosses alone, so that no other job waits for it. */
export declare const MOST_RESULT_BYTES: number;
/** The parameters that each write has a value of, with their types. */
export type Columns = Readonly<Record<string, string>>;
export declare const LEASE: {
    key: string;
    token: string;
};
export declare const MESSAGE: {
    consumer: string;
    version: string;
    bytes: string;
    messageId: string;
};
/** SQL for a row of each write, numbered `n` from 1. */
export declare function rowsOf(columns: Columns): string;
/**
 * SQL for those rows whose job meets `condition`, and could be locked at once. The planner expects
 * one row from such a comparison, and so an update finds each job again by its key.
 */
export declare function lockJobs(columns: Columns, condition: string, lock: string): string;
export declare function arraysOf(columns: Columns, writes: object[]): Record<string, unknown>;
/** What a statement returns for a write that it has done. */
export interface Done {
    readonly n: number;
}
/** An answer in the place of each write for which the statement returned a row. */
export declare function answersOf<Row extends Done, Answer>(rows: Row[], answerOf: (row: Row) => Answer): Answer[];
