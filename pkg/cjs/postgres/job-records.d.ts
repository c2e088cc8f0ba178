import type { JobRecords } from '../consumer/records.js';
import type { Database } from './database.js';
export declare function jobRecords(database: Database): JobRecords;
