import type { DeadLetterRecords } from '../../store/dead-letters.js';
import type { Connection } from './connection.js';
export declare function deadLetterRecords(redis: Connection): DeadLetterRecords;
