import type { JobRecords } from '../../store/records.js';
import type { Query } from './database.js';
export declare function batchedClaims(query: Query, isEmbedded: boolean): JobRecords['claim'];
