import { Semaphore } from '../../../semaphore.js';
import {
  type PostgresConnection,
  type PostgresDriver,
  type TransactionOptions,
  toStoreError,
} from './driver.js';
import { Loan, type PoolSettings, withConnection } from './loan.js';
import { Connections, type PgPool } from './pool.js';

/**
 * Getting a connection may take this many times a statement's timeout, because a busy pool does not
 * mean that the database is down.
 */
const TIMEOUTS_TO_CONNECT = 3;

/** Stores on the same pool share this state, because they compete for the pool's connections. */
const pools = new WeakMap<PgPool, { connections: Connections; transactions: Semaphore }>();

export function poolDriver(pool: PgPool, settings: PoolSettings): PostgresDriver {
  const size = pool.options?.max ?? 10;
  const shared = pools.get(pool) ?? {
    connections: new Connections(pool, TIMEOUTS_TO_CONNECT * settings.timeoutMs),
    // Transactions leave one connection free. Otherwise none would be left to renew their jobs'
    // leases.
    transactions: new Semaphore(Math.max(1, size - 1)),
  };
  pools.set(pool, shared);
  const { connections, transactions } = shared;
  return {
    hasOneConnection: size === 1,
    isEmbedded: false,
    connect: (work, timeoutMs) => withConnection(connections, settings, work, timeoutMs),
    transaction: (work, options) =>
      transactions.run(() => inTransaction(connections, settings, work, options), options.signal),
  };
}

async function inTransaction<T>(
  connections: Connections,
  settings: PoolSettings,
  work: (session: PostgresConnection) => Promise<T>,
  { signal, idleMs }: TransactionOptions,
): Promise<T> {
  const loan = await Loan.take(connections, settings);
  const run = (text: string) => loan.queryWithin({ text }, settings.timeoutMs);
  try {
    // SET takes no snapshot, so the work may still choose its isolation level.
    await run(`begin; set local idle_in_transaction_session_timeout = ${loan.idleLimit(idleMs)}`);
    const value = await work(loan);
    await run('commit');
    loan.release();
    return value;
  } catch (error) {
    // A rollback would wait behind a statement that is still running.
    const mustCancel = signal?.aborted || loan.isBusy;
    // A rollback fails only on a broken connection, which is then also the cause of `error`.
    const broken = mustCancel ? undefined : await run('rollback').then(() => {}, toStoreError);
    // Await this, so that the transaction keeps its semaphore slot until its connection is closed.
    // The server then never has more open transactions than the pool allows.
    if (mustCancel || broken) await loan.abandon({ isInTransaction: true });
    else loan.release();
    throw loan.silence ?? broken ?? error;
  }
}
