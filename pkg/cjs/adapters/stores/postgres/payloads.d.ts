import type { PayloadRecords } from '../../../store/payloads.js';
import type { Query } from './database.js';
export declare function payloadRecords(query: Query): PayloadRecords;
