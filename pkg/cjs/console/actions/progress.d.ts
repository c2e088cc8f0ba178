import { type Page } from '../layout.js';
import { type Content } from '../markup.js';
import type { Visit } from '../visit.js';
import type { Task, Tasks } from './tasks.js';
export declare function progress({ tasks, query, operator }: Visit): Promise<Page>;
export declare function stop({ tasks, query: { task } }: Visit): Promise<Response>;
export declare function runningNotices(tasks: Tasks): Content;
export interface Skipped {
    readonly id: string;
    readonly reason: string;
    readonly detail?: string;
}
/** How an action on dead letters ended. `verb` is in the past tense. */
export declare function report(verb: string, task: Task, skipped?: readonly Skipped[]): Content;
