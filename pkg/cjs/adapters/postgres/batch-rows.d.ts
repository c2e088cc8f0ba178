import { BinaryArray, type ItemType } from './binary-array.js';
/** A larger result crosses alone, so that no other job waits for it. */
export declare const MOST_RESULT_BYTES: number;
/** The parameters that each write has a value of, with their types. */
export type Columns = Readonly<Record<string, ItemType>>;
export declare const LEASE: {
    readonly key: 'bytea';
    readonly token: 'uuid';
};
export declare const MESSAGE: {
    readonly consumer: 'text';
    readonly version: 'bigint';
    readonly bytes: 'bigint';
    readonly messageId: 'text';
};
/** SQL for a row of each write, numbered `n` from 0. */
export declare function rowsOf(columns: Columns): string;
/**
 * SQL for those writes whose row in `table` meets `condition` and could be locked at once, with that
 * row's `place`. The limit limits nothing, but the planner then expects one row, and so an update goes
 * straight to each place. It misses a row that has changed since the statement began.
 */
export declare function lockRows(columns: Columns, table: string, condition: string, lock: string): string;
export declare function lockJobs(columns: Columns, condition: string, lock: string): string;
export declare function arraysOf(columns: Columns, writes: object[]): Record<string, BinaryArray>;
/** SQL for the one row in which a statement tells that it has done the writes in `source`. */
export declare function selectDone(source: string): string;
export interface Done {
    readonly done: string;
}
/** `answer` in the place of each write that was done. */
export declare function answersOf<Answer>([{ done }]: Done[], answer: Answer): Answer[];
