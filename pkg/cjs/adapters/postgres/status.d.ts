import { type ConsumerStatus, type StatusQuery } from '../../store/status.js';
import type { Query } from './database.js';
export declare function status(query: Query, wanted: StatusQuery): Promise<ConsumerStatus[]>;
