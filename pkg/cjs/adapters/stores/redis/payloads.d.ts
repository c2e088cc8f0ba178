import type { PayloadRecords } from '../../../store/payloads.js';
import type { Connection } from './connection.js';
export declare function removeExpiredPayloads(redis: Connection): Promise<number>;
export declare function payloadRecords(redis: Connection): PayloadRecords;
