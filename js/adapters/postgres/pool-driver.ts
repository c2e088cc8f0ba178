import { type Connection, type Driver, toStoreError } from './driver.js';

interface PgQueryable {
  query(config: {
    text: string;
    values?: unknown[] | undefined;
    name?: string | undefined;
  }): Promise<{ rows: unknown[]; rowCount: number | null }>;
  on(event: 'error', listener: () => void): unknown;
}

/** The part of `pg.Pool` that the store uses. */
export interface PgPool extends PgQueryable {
  readonly options: { readonly max?: number | undefined };
  connect(): Promise<
    PgQueryable & {
      off(event: 'error', listener: () => void): unknown;
      release(destroy?: boolean): void;
    }
  >;
}

/** A dropped connection also fails the statement that needs it. Unheard, it ends the process. */
const ignore = () => {};

export function poolDriver(pool: PgPool): Driver {
  const size = pool.options.max ?? 10;
  // Transactions leave one connection free, or they would starve the renewal of their own leases.
  const inTurn = limitTo(Math.max(1, size - 1));
  pool.on('error', ignore);
  return {
    ...connectionOf(pool),
    hasOneConnection: size === 1,
    isEmbedded: false,
    transaction: (work, signal) => inTurn(() => transaction(pool, work, signal)),
  };
}

function connectionOf(client: PgQueryable): Connection {
  return {
    async query(text, values, name) {
      const { rows, rowCount } = await client.query({ text, values: values as unknown[], name });
      return { rows, rowCount: rowCount ?? 0 };
    },
  };
}

async function transaction<T>(
  pool: PgPool,
  work: (connection: Connection) => Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  const client = await pool.connect().catch((error) => Promise.reject(toStoreError(error)));
  const connection = connectionOf(client);
  let isReusable = false;
  client.on('error', ignore);
  try {
    await connection.query('begin');
    const value = await work(connection);
    await connection.query('commit');
    isReusable = true;
    return value;
  } catch (error) {
    // A rollback would wait behind a hung statement. Closing the connection does as well.
    if (signal?.aborted) throw error;
    // Only a broken connection cannot roll back, and then that is what `error` was about.
    await connection.query('rollback').catch((broken) => Promise.reject(toStoreError(broken)));
    isReusable = true;
    throw error;
  } finally {
    if (isReusable) client.off('error', ignore);
    client.release(!isReusable);
  }
}

function limitTo(slots: number) {
  const waiting: (() => void)[] = [];
  let free = slots;
  return async <T>(task: () => Promise<T>): Promise<T> => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
