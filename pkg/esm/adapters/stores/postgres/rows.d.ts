import type { HistoryEvent } from '../../../store/history.js';
import { type JobRecord, type LetterRecord, type StepRecord } from '../../../store/stored.js';
/** Without `result`, which may be large. */
export declare const JOB_COLUMNS: string;
export declare const RESULT_COLUMN = "convert_from(result, 'UTF8') as result";
export declare const STEP_COLUMNS: string;
export declare const LETTER_COLUMNS: string;
export declare const EVENT_COLUMNS: string;
/** A row as JSON has parsed it. */
export type Row = Record<string, any>;
export declare function toJob(row: Row): JobRecord;
export declare function toStep({ name, calls, started, finished, result }: Row): StepRecord;
export declare function toLetter(row: Row): LetterRecord;
export declare function toEvent({ at, detail, ...columns }: Row): HistoryEvent;
