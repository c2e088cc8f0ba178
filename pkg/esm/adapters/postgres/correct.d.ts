import type { CorrectCommand, DeadLetterRecords } from '../../store/dead-letters.js';
import type { Database } from './database.js';
export declare function correct(database: Database, command: CorrectCommand): ReturnType<DeadLetterRecords['correct']>;
