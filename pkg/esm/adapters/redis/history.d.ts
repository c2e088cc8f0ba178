import type { StoredHistory } from '../../store/history.js';
import type { Connection } from './connection.js';
export declare function history(redis: Connection, key: Buffer): Promise<StoredHistory | undefined>;
export declare function subjectHistory(redis: Connection, subjectHash: Buffer, limit?: number): Promise<StoredHistory[]>;
