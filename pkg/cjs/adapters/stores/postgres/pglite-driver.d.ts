import { type Driver } from './driver.js';
interface PGliteQueryable {
    query(text: string, values?: unknown[], options?: {
        parsers?: Record<number, (text: string) => unknown>;
    }): Promise<{
        rows: unknown[];
        affectedRows?: number;
    }>;
}
/** The part of PGlite that the store uses. */
export interface PGliteDatabase extends PGliteQueryable {
    readonly waitReady: Promise<void>;
    transaction<T>(work: (transaction: PGliteQueryable) => Promise<T>): Promise<T>;
}
/** It needs no deadlines: there is no network to go silent, and no other session to wait for. */
export declare function pgliteDriver(database: PGliteDatabase): Driver;
export {};
