export interface Migration {
    /** None takes longer on a larger table. */
    readonly statements: readonly string[];
    /** Statements that fill new columns, by what they do. */
    readonly backfills?: Readonly<Record<string, string>>;
    /** Each is built unless it is there. */
    readonly indexes?: readonly Index[];
}
export interface Index {
    readonly name: string;
    readonly table: string;
    readonly definition: string;
}
export declare const MIGRATIONS: readonly Migration[];
export declare const LATEST_MIGRATION = "(select max(number) from queue_contract.migrations)";
export declare function refuseNewer(migration: number): void;
