import { type Driver } from './driver.js';
interface PGliteQueryable {
    query(text: string, values?: unknown[]): Promise<{
        rows: unknown[];
        affectedRows?: number;
    }>;
}
/** The part of PGlite that the store uses. */
export interface PGliteDatabase extends PGliteQueryable {
    readonly waitReady: Promise<void>;
    transaction<T>(work: (transaction: PGliteQueryable) => Promise<T>): Promise<T>;
}
export declare function pgliteDriver(database: PGliteDatabase): Driver;
export {};
