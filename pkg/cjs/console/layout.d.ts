import { type Content } from './markup.js';
import type { Operator } from './options.js';
declare const SECTIONS: {
    overview: string;
    'dead-letters': string;
    jobs: string;
};
export interface Page {
    readonly title: string;
    readonly content: Content;
    /** Stands in for the title in the page itself. */
    readonly heading?: Content;
    readonly actions?: Content;
    readonly section?: keyof typeof SECTIONS;
    readonly status?: number;
    readonly refreshSeconds?: number | undefined;
}
export declare function respond(body: string | Buffer | null, status: number, headers: object): Response;
export declare function redirect(location: string, headers?: object): Response;
/** Without an operator, as for a refusal, the page has no navigation. */
export declare function render(page: Page, operator?: Operator): Response;
export {};
