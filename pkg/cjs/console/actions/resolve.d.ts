import type { Page } from '../layout.js';
import type { Visit } from '../visit.js';
export declare function confirmResolve(visit: Visit): Promise<Page>;
export declare function resolve(visit: Visit): Promise<Page | Response>;
