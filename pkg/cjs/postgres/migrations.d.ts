import type { Database } from './database.js';
/** Returns the numbers of the migrations that this call applied. */
export declare function migrate(database: Database): Promise<number[]>;
