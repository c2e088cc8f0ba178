import type { Query } from './database.js';
export declare class KeptPlans {
    #private;
    /** False from when a table is seen to have outgrown its statistics, until it has new ones. */
    areFit: boolean;
    /** Counts a statement, and says whether `check` should come before it. */
    isCheckDue(): boolean;
    check(query: Query): Promise<void>;
}
