import type { DeadLetter } from '../../store/dead-letters.js';
import { type Page } from '../layout.js';
import { type Visit } from '../visit.js';
export declare function findLetter({ store, query }: Visit, body: boolean): Promise<DeadLetter>;
export declare const deadLetter: (visit: Visit) => Promise<Page>;
export declare const withBody: (visit: Visit) => Promise<Page>;
export declare function download(visit: Visit): Promise<Response>;
