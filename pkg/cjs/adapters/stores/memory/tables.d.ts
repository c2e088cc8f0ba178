import type { Change, Found, Wanted, Written } from '../../../store/adapter.js';
import type { HistoryEvent } from '../../../store/history.js';
import type { PayloadContent } from '../../../store/payloads.js';
import { type JobRecord, type LetterContent, type LetterRecord, type StepRecord } from '../../../store/stored.js';
export interface TrailEntry {
    readonly consumer: string;
    readonly jobKey: string | undefined;
    event: HistoryEvent;
}
export declare class Tables {
    #private;
    readonly now: () => number;
    readonly jobs: Map<string, JobRecord<number>>;
    /** By the job's key, and then by name. */
    readonly steps: Map<string, Map<string, StepRecord<number>>>;
    readonly letters: Map<string, LetterRecord<number>>;
    readonly contents: Map<string, LetterContent>;
    readonly payloads: Map<string, {
        content?: PayloadContent | undefined;
        expiresAt: number;
    }>;
    /** When each was left. */
    readonly tombstones: Map<string, number>;
    trail: TrailEntry[];
    constructor(now: () => number);
    read({ key, steps, letterId, lettersAt, tombstones, newLetter }: Wanted): Found;
    write(change: Change): Written;
}
export declare function copyOf({ body, correctedBody, ...words }: LetterContent): LetterContent;
