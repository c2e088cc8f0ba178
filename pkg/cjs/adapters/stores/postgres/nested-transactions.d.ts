import type { Transaction } from '../../../store/records.js';
import type { Connection } from './driver.js';
/**
 * Gives `work` a view of `connection` on which a transaction of its own is a savepoint. The view
 * ends with `work`: a late statement could fail or roll back after the job's completion, unseen.
 */
export declare function withNesting<T>(connection: Connection, work: (transaction: Transaction) => Promise<T>): Promise<T>;
