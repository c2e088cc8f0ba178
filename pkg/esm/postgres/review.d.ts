import type { Query } from './database.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
export declare function discard(query: Query, filter: DeadLetterFilter): Promise<number>;
export interface Resolution {
    /** Whether the step's effect happened. After a redrive, only `'not-sent'` calls it again. */
    readonly as: 'sent' | 'not-sent';
    /** Needed only where several steps are uncertain. */
    readonly step?: string | undefined;
    /** With `'sent'`: what `ctx.once` is to return, such as the provider's id. */
    readonly result?: unknown;
}
/** Returns the name of the step that it resolved. */
export declare function resolve(query: Query, id: string, resolution: Resolution): Promise<string>;
