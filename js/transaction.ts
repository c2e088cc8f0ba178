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

/** A property and not a WeakMap, since the producer may come from another copy of the package. */
const PUBLISHES = '~publishes';

/**
 * Runs `work`, and then waits for the publishes that it has left running in `transaction`. One
 * that is not awaited would otherwise come after the commit, and its message would be lost.
 */
export async function withPublishes<T>(
  transaction: Transaction,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  const running = new Set<Promise<unknown>>();
  const value = await work(Object.defineProperty(transaction, PUBLISHES, { value: running }));
  while (running.size > 0) await Promise.all(running);
  return value;
}

/** Makes a transaction of `withPublishes` wait for this publish. */
export function awaitedBy<T>(transaction: Transaction | undefined, publish: Promise<T>) {
  const running: Set<Promise<T>> | undefined = transaction && Object(transaction)[PUBLISHES];
  return running?.add(publish) ? publish.finally(() => running.delete(publish)) : publish;
}
