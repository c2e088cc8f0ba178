import type { Store } from '../store/store.js';
import type { Tasks } from './actions/tasks.js';
import type { ConsoleConsumer, Operator } from './options.js';
export interface Visit {
    readonly store: Store;
    readonly consumers: ReadonlyMap<string, ConsoleConsumer>;
    readonly tasks: Tasks;
    readonly operator: Operator;
    readonly query: Readonly<Record<string, string | undefined>>;
    /** Empty unless the request is a POST. */
    readonly form: URLSearchParams;
}
declare const RIGHTS: {
    read: string;
    readBodies: string;
    act: string;
};
export type Right = keyof typeof RIGHTS;
export declare function demand(operator: Operator, ...rights: Right[]): void;
/** An id, a count or a version from an address or a form. */
export declare function digits(text: string | null | undefined, what: string): string;
export {};
