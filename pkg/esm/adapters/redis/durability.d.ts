import type { Connection } from './connection.js';
export declare function warnOfLosses(redis: Connection): Promise<void>;
