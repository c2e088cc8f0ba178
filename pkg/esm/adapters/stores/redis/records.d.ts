import type { HistoryEvent } from '../../../store/history.js';
import { type JobRecord, type LetterRecord, type StepRecord, type Time, type TrailEvent } from '../../../store/stored.js';
/** A letter notes each trail that names it, since a correction may give it another key. */
export type WithTrails<Letter> = Letter & {
    readonly trails?: readonly string[];
};
/** Jobs are most of what Redis holds, so theirs is a list without names. */
export declare function jobText(job: JobRecord<Time>): string;
export declare function toJob(key: string, text: string): JobRecord;
export declare const stepText: ({ name, ...step }: StepRecord<Time>) => string;
export declare function toStep(name: string, text: string): StepRecord;
/** `createdAt` comes first, where the search by time finds it without parsing. */
export declare function letterText({ revision, createdAt, ...rest }: WithTrails<LetterRecord<Time>>): string;
export declare function toLetter(text: string): WithTrails<LetterRecord>;
/** In place of a revision it has its letter's id. What erasure removes is on a last line of its own. */
export declare function eventText(told: TrailEvent): string;
export declare function toEvent(text: string): HistoryEvent;
