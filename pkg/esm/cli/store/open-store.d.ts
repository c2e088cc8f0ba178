import { type Store } from '../../entries/postgres.js';
import { type Values } from '../command.js';
export declare const STORE_OPTIONS: {
    readonly database: {
        readonly type: 'string';
        readonly short: 'd';
        readonly placeholder: 'URL|DIR';
        readonly help: 'A postgres:// or redis:// URL, or a PGlite folder (default: $DATABASE_URL)';
    };
    readonly schema: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: "The PostgreSQL schema of the store's tables";
        readonly default: 'queue_contract';
    };
    readonly prefix: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: "The prefix of the store's Redis keys (default: queue-contract)";
    };
};
/** Opens the store for `work`. Only with `mayCreate` is a PGlite folder made where there is none. */
export declare function withStore<T>({ database, schema, prefix }: Values<typeof STORE_OPTIONS>, work: (store: Store) => Promise<T>, { mayCreate, checksSettings }?: {
    checksSettings?: boolean | undefined;
    mayCreate?: boolean | undefined;
}): Promise<T>;
