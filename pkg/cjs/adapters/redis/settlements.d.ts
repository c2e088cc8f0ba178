import type { CompleteCommand, DeadLetterCommand, DeferCommand, NoteCommand, RetryCommand } from '../../store/commands.js';
import type { DeadLettered } from '../../store/records.js';
import type { Connection } from './connection.js';
export declare function settle(redis: Connection, command: CompleteCommand | RetryCommand | DeferCommand): Promise<boolean>;
export declare function deadLetter(redis: Connection, command: DeadLetterCommand): Promise<DeadLettered | undefined>;
export declare function note(redis: Connection, command: NoteCommand): Promise<void>;
