import type { Change } from '../../../store/adapter.js';
import type { ItemType } from './binary-array.js';
/** A part of the statement, and a column, cost time even when no change has a use for them. */
export declare const HAS: {
    readonly newJob: 1;
    readonly changedJob: 2;
    readonly checkedJob: 4;
    readonly step: 8;
    readonly event: 16;
    /** More than a job's first attempt writes, if it succeeds. */
    readonly details: 32;
    readonly letter: 64;
    readonly tombstones: 128;
    readonly forgets: 256;
};
export declare function shapeOf({ job, step, letter, event, unlessErased, forgets }: Change): number;
export interface Column {
    readonly name: string;
    readonly type: ItemType;
    /** It is there if the statement has any of these parts, and is otherwise null. */
    readonly parts: number;
    /** Whether even changes of one kind, for one consumer, differ in it. */
    readonly isOwn: boolean;
    readonly of: (change: Change, place: number) => unknown;
}
/** These have the names of the table's columns. */
export declare const JOB_COLUMNS: Column[];
export declare const COLUMNS: Column[];
export declare const columnsOf: (shape: number) => Column[];
