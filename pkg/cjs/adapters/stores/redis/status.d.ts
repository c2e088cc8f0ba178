import { type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import { type ConsumerStatus, type StatusQuery } from '../../../store/status.js';
import type { Connection } from './connection.js';
export declare function status(redis: Connection, query: StatusQuery): Promise<ConsumerStatus[]>;
/** An hour's hash counts each event for the hour, and as `<event>:<minute>` for each minute. */
export declare function outcomes(redis: Connection, query: OutcomesQuery): Promise<OutcomeTally[]>;
