import { type Driver } from './driver.js';
interface PgQueryable {
    query(config: {
        text: string;
        values?: unknown[] | undefined;
        name?: string | undefined;
    }): Promise<{
        rows: unknown[];
        rowCount: number | null;
    }>;
    on(event: 'error', listener: () => void): unknown;
}
/** The part of `pg.Pool` that the store uses. */
export interface PgPool extends PgQueryable {
    readonly options: {
        readonly max?: number | undefined;
    };
    connect(): Promise<PgQueryable & {
        off(event: 'error', listener: () => void): unknown;
        release(destroy?: boolean): void;
    }>;
}
export declare function poolDriver(pool: PgPool): Driver;
export {};
