/**
 * An open database transaction. It can be the argument of `ctx.transaction`'s callback, a `pg`
 * client, or an ORM's transaction wrapped by a function such as `fromPrisma`.
 */
export interface Transaction {
  /**
   * Runs one SQL statement in the transaction. `values` fill the placeholders `$1`, `$2` and so on.
   */
  query<Row = Record<string, unknown>>(
    text: string,
    values?: readonly unknown[],
  ): Promise<{ rows: Row[]; rowCount: number }>;
}

export function checkTransaction(transaction: Transaction, what: string): void {
  // TypeORM's objects have a `query` method too, but its result has a different form.
  const isTypeorm = 'createQueryBuilder' in Object(transaction) || 'manager' in Object(transaction);
  if (typeof transaction?.query === 'function' && !isTypeorm) return;
  throw new TypeError(
    `${what} must be a pg client, or an ORM's transaction wrapped as in fromPrisma(tx).`,
  );
}
