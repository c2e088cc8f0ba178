import type { Page } from './layout.js';
declare const TITLES: {
    400: string;
    401: string;
    403: string;
    404: string;
    413: string;
    500: string;
    503: string;
};
/** Its message is for the person at the browser. */
export declare class Refusal extends Error {
    readonly status: keyof typeof TITLES;
    constructor(status: keyof typeof TITLES, message: string);
}
/** For checks of what the operator typed: a TypeError is then their mistake, not the program's. */
export declare function checked<T>(check: () => T): T;
export declare function refusalPage(thrown: unknown): Page;
export {};
