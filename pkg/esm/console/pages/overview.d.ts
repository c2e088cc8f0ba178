import type { Page } from '../layout.js';
import type { Visit } from '../visit.js';
export declare function overview({ store, query, tasks }: Visit): Promise<Page>;
export declare function healthOfAllJobs({ store }: Visit): Promise<Page>;
