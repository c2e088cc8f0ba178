export interface Migration {
    /** They run in one transaction, so none may take longer on a larger table. */
    readonly statements: readonly string[];
    /** Indexes on tables that may be large already. No statement's result may depend on one. */
    readonly indexes?: readonly Index[];
}
export interface Index {
    readonly name: string;
    readonly table: string;
    readonly definition: string;
}
export declare const MIGRATIONS: readonly Migration[];
