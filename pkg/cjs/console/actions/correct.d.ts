import type { Page } from '../layout.js';
import type { Visit } from '../visit.js';
export declare function editBody(visit: Visit): Promise<Page>;
export declare function checkCorrection(visit: Visit): Promise<Page>;
export declare function correct(visit: Visit): Promise<Page | Response>;
