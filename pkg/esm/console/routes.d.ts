import type { Page } from './layout.js';
import type { Right, Visit } from './visit.js';
type Route = readonly [
    method: 'GET' | 'POST',
    page: string,
    rights: readonly Right[],
    show: (visit: Visit) => Promise<Page | Response>
];
export declare const ROUTES: readonly Route[];
export {};
