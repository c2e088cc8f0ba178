/** An open transaction: `ctx.transaction`'s argument, a `pg` client, or from `fromPrisma` and its like. */
export interface Transaction {
  query<Row = Record<string, unknown>>(
    text: string,
    values?: readonly unknown[],
  ): Promise<{ rows: Row[]; rowCount: number }>;
}

export function checkTransaction(transaction: Transaction, what: string): void {
  // TypeORM's `query` has the same name, and returns something else.
  const isTypeorm = 'createQueryBuilder' in Object(transaction) || 'manager' in Object(transaction);
  if (typeof transaction?.query === 'function' && !isTypeorm) return;
  throw new TypeError(
    `${what} must be a pg client, or an ORM's transaction wrapped as in fromPrisma(tx).`,
  );
}
