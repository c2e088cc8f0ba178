import type { Query } from './database.js';
export declare class OutboxCursor {
    #private;
    /** No entry below this position is in line, and none ever will be. */
    floor: bigint;
    constructor(query: Query);
    /** With the first position that a search found, and the oldest transaction that it could not see. */
    advance(first: string | null, oldestRunning: string | null): Promise<void>;
}
