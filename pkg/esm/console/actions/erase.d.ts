import type { Page } from '../layout.js';
import { type Visit } from '../visit.js';
export declare function confirmErase(visit: Visit): Promise<Page>;
export declare function erase(visit: Visit): Promise<Page | Response>;
