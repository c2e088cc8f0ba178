import type { CompleteCommand, DeadLetterCommand, DeferCommand, NoteCommand, RetryCommand } from '../../store/commands.js';
import type { DeadLettered } from '../../store/records.js';
import type { Query } from './database.js';
export declare const IS_HELD = "key = $key::bytea and token = $token::uuid and state = 'running'";
export type Settlement = CompleteCommand | RetryCommand | DeferCommand;
export declare function settlementParameters(command: Settlement): {
    consumer: string;
    event: "claimed" | "completed" | "dead-lettered" | "deferred" | "duplicate" | "retry";
    key: Buffer<ArrayBufferLike> | undefined;
    subjectHash: Buffer<ArrayBufferLike>;
    token: string | undefined;
    leaseMs: number | undefined;
    attempt: number | undefined;
    version: number | undefined;
    bytes: number;
    messageId: string | undefined;
    reason: string | undefined;
    delayMs: number | undefined;
    detail: string | undefined;
} & ({
    state: string;
    result: import("../../store/results.js").StoredResult;
    refund: number;
    delayMs: number;
} | {
    result?: undefined;
    delayMs?: undefined;
    state: string;
    refund: number;
});
/** With `idleMs`, in a transaction that the server is to end if it then idles for that long. */
export declare function settle(query: Query, command: Settlement, idleMs?: number): Promise<boolean>;
/** The columns of a dead letter that erasure clears. */
export declare const PERSONAL_COLUMNS: {
    subject_hash: string;
    other_subjects: string;
    identifiers: string;
    message_id: string;
    type: string;
    resend: string;
    error_message: string;
    stack: string;
    body: string;
    corrected_body: string;
};
export declare function deadLetter(query: Query, command: DeadLetterCommand): Promise<DeadLettered | undefined>;
export declare function note(query: Query, command: NoteCommand): Promise<void>;
