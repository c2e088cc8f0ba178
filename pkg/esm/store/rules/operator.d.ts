import type { EraseJobCommand, LetterCommand } from '../operator-commands.js';
import { type JobRecord, type LetterRecord } from '../stored.js';
import { type Decision, type Known } from './decision.js';
/** The letter and its job as they were, if the action was taken. */
export interface Acted {
    readonly letter: LetterRecord;
    readonly job: JobRecord | undefined;
}
export declare function actOnLetter(known: Known, command: LetterCommand): Decision<Acted | undefined>;
/** Without its token, a running attempt can store nothing more, and soon finds that out. */
export declare function eraseJob(known: Known, command: EraseJobCommand): Decision<boolean>;
