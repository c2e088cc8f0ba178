import type { Page } from '../layout.js';
import type { Visit } from '../visit.js';
export declare function findJobs(visit: Visit): Promise<Page>;
