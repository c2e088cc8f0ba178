import type { Page } from '../layout.js';
import type { Visit } from '../visit.js';
export declare function confirmDiscard({ store, query }: Visit): Promise<Page>;
export declare function discard(visit: Visit): Promise<Page | Response>;
