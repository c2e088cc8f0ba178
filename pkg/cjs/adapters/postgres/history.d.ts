import type { StoredHistory } from '../../store/history.js';
import type { Query } from './database.js';
export declare function history(query: Query, key: Buffer): Promise<StoredHistory | undefined>;
export declare function subjectHistory(query: Query, subjectHash: Buffer): Promise<StoredHistory[]>;
