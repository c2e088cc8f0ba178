import { type OutcomesQuery, type OutcomeTally } from '../../store/outcomes.js';
import { type ConsumerStatus, type StatusQuery } from '../../store/status.js';
import type { Connection } from './connection.js';
export declare function consumersOf(redis: Connection): Promise<string[]>;
export declare function status(redis: Connection, query: StatusQuery): Promise<ConsumerStatus[]>;
export declare function outcomes(redis: Connection, query: OutcomesQuery): Promise<OutcomeTally[]>;
