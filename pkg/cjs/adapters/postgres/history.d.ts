import type { HistoryEvent, StoredHistory } from '../../store/history.js';
import type { Query } from './database.js';
export declare function history(query: Query, key: Buffer): Promise<StoredHistory | undefined>;
export declare function subjectHistory(query: Query, subjectHash: Buffer, limit: number | undefined): Promise<StoredHistory[]>;
export declare function letterEvents(query: Query, id: string): Promise<HistoryEvent[]>;
