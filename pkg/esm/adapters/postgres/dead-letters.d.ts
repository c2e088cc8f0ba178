import type { DeadLetterRecords } from '../../store/dead-letters.js';
import type { Database } from './database.js';
export declare function deadLetterRecords(database: Database): DeadLetterRecords;
