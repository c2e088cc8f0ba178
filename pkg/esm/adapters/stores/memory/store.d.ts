import type { StoreAdapter } from '../../../store/adapter.js';
import { type Store } from '../../../store/store.js';
import { Tables } from './tables.js';
export interface MemoryStoreOptions {
    /** The store's clock, by which leases, backoffs and payloads end. Default `Date.now`. */
    readonly now?: (() => number | Date) | undefined;
}
/** A whole store in this process's memory, for tests. It has no `ctx.transaction`. */
export declare function memoryStore(options?: MemoryStoreOptions): Store;
export declare function memoryAdapter(tables: Tables): StoreAdapter;
