import { type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import { type ConsumerStatus, type StatusQuery } from '../../../store/status.js';
import type { Database, Query } from './database.js';
export declare function status(query: Query, wanted: StatusQuery): Promise<ConsumerStatus[]>;
export declare function outcomes(database: Database, wanted: OutcomesQuery): Promise<OutcomeTally[]>;
