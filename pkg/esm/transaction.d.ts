/** An open transaction: `ctx.transaction`'s argument, a `pg` client, or from `fromPrisma` and its like. */
export interface Transaction {
    query<Row = Record<string, unknown>>(text: string, values?: readonly unknown[]): Promise<{
        rows: Row[];
        rowCount: number;
    }>;
}
export declare function checkTransaction(transaction: Transaction, what: string): void;
