import type { Change, Written } from '../../../store/adapter.js';
import type { Query } from './database.js';
/** Nothing is written unless `guard` holds. */
export declare function write(query: Query, changes: readonly Change[], guard?: string): Promise<Written[]>;
