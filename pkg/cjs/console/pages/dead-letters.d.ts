import type { Page } from '../layout.js';
import { type Visit } from '../visit.js';
export declare function deadLetters({ store, query, operator, tasks }: Visit): Promise<Page>;
