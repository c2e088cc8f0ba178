import type { OutboxRecords } from '../../../store/records.js';
import type { Database } from './database.js';
export declare function outboxRecords(database: Database): OutboxRecords;
