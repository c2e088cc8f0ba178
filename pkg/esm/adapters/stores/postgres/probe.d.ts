import type { Database } from './database.js';
export declare function probe(database: Database): Promise<void>;
