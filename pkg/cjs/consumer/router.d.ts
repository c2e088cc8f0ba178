import type { Consumer } from '../transport/delivery.js';
import { type CommonOptions } from './options.js';
export interface RouterOptions<Routes extends Record<string, Consumer>> extends CommonOptions {
    /** For each type of job, a consumer from `createConsumer`. Each keeps its own name and records. */
    readonly routes: Routes;
    /** The field, or JSON Pointer, that holds the type in the message. Default: `delivery.type`. */
    readonly typeField?: string | undefined;
}
type ResultOf<Route> = Route extends Consumer<infer Result> ? Result : never;
/** Gives each delivery to the consumer for its type, and dead-letters one that has none. */
export declare function createRouter<Routes extends Record<string, Consumer>>(options: RouterOptions<Routes>): Consumer<ResultOf<Routes[keyof Routes]>>;
export {};
