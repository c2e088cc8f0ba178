import type { Resend } from './commands.js';
import type { StoredResult } from './results.js';
import type { JobRecord } from './stored.js';
interface AboutLetter {
    readonly id: string;
    /** If the letter's key is known, its job is read with it. */
    readonly jobKey?: string | undefined;
}
interface Audited extends AboutLetter {
    readonly actor: string | undefined;
}
export interface ResolveCommand extends Audited {
    readonly type: 'resolve';
    readonly step: string;
    readonly as: 'sent' | 'not-sent';
    readonly result: StoredResult;
}
/** Gives a dead letter a second body, and keeps its first. */
export interface CorrectCommand extends Audited {
    readonly type: 'correct';
    readonly body: Buffer;
    /**
     * These two replace the letter's own, since its key may have been the faulty field. They stay if
     * the original is refused again, or the next redrive would run as another job.
     */
    readonly key: string;
    readonly resend: Resend;
    /** The letter is found by these too from now on. */
    readonly subjectHashes: readonly string[];
    /** What an erasure of those subjects has left. If the store holds one, nothing is changed. */
    readonly tombstones: readonly string[];
    /** These three replace those of the letter's job, if it has one. */
    readonly version: number | undefined;
    readonly contentHash: string;
    readonly comparableHash: string;
}
export type LetterCommand = ResolveCommand | CorrectCommand | (Audited & {
    readonly type: 'discard' | 'eraseLetter';
}) | (AboutLetter & {
    readonly type: 'reopen';
})
/** Undoes `reopen` for a message that could not be sent. */
 | (AboutLetter & {
    readonly type: 'closeAgain';
    readonly was: JobRecord;
}) | (Audited & {
    readonly type: 'markRedriven';
    readonly deliveries: number;
}) | (AboutLetter & {
    readonly type: 'pruneLetter';
    readonly revision: number;
});
export interface EraseJobCommand {
    readonly type: 'eraseJob';
    readonly key: string;
    readonly consumer: string;
    readonly actor: string | undefined;
    /** Whether a letter's erasure has put the event in its trail already. */
    readonly hasLetter: boolean;
}
export {};
