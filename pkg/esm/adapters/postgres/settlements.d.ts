import type { CompleteCommand, DeadLetterCommand, DeferCommand, NoteCommand, RetryCommand } from '../../store/commands.js';
import type { DeadLettered } from '../../store/records.js';
import type { Query } from './database.js';
export declare const IS_HELD = "key = $key::bytea and token = $token::uuid and state = 'running'";
/** With `idleMs`, in a transaction that the server is to end if it then idles for that long. */
export declare function settle(query: Query, command: CompleteCommand | RetryCommand | DeferCommand, idleMs?: number): Promise<boolean>;
/** The columns of a dead letter that erasure clears. */
export declare const PERSONAL_COLUMNS: {
    subject_hash: string;
    other_subjects: string;
    identifiers: string;
    message_id: string;
    type: string;
    resend: string;
    error_message: string;
    body: string;
};
export declare function deadLetter(query: Query, command: DeadLetterCommand): Promise<DeadLettered | undefined>;
export declare function note(query: Query, command: NoteCommand): Promise<void>;
