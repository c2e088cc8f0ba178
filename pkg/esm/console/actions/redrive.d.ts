import type { Page } from '../layout.js';
import { type Content } from '../markup.js';
import type { Visit } from '../visit.js';
/** Says what the console was not given, and how to give it. */
export declare function lacking(what: 'transport' | 'contract', consumer: string): Content;
export declare function confirmRedrive({ store, query, consumers }: Visit): Promise<Page>;
export declare function redrive(visit: Visit): Promise<Page | Response>;
