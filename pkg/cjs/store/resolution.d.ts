import { type ActionOptions } from './action.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
import type { Desk } from './desk.js';
export interface Resolution extends Pick<ActionOptions, 'actor'> {
    /** Whether the step's effect happened. After a redrive, only `'not-sent'` calls it again. */
    readonly as: 'sent' | 'not-sent';
    /** Needed only where several steps are uncertain. */
    readonly step?: string | undefined;
    /** With `'sent'`: what `ctx.once` is to return, such as the provider's id. */
    readonly result?: unknown;
}
export interface ResolveReport {
    readonly resolved: {
        readonly id: string;
        readonly step: string;
    }[];
    /** These stay as they were. The list of reasons may gain members. */
    readonly skipped: {
        readonly id: string;
        readonly reason: 'SEVERAL_STEPS' | 'NO_LONGER_UNCERTAIN';
        readonly detail?: string;
    }[];
}
/** Returns the name of the step that it resolved. */
export declare function resolve(desk: Desk, id: string, resolution: Resolution): Promise<string>;
export declare function resolveAll(desk: Desk, filter: DeadLetterFilter, options: Resolution & ActionOptions): Promise<ResolveReport>;
