import type { JobRecords } from '../../store/records.js';
import type { Query } from './database.js';
type BatchedWrites = 'complete' | 'retry' | 'defer' | 'note' | 'beginStep' | 'finishStep';
export declare function batchedWrites(query: Query): Pick<JobRecords, BatchedWrites>;
export {};
