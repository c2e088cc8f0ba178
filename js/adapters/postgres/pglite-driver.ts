import { type Connection, type Driver, toStoreError } from './driver.js';

interface PGliteQueryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[]; affectedRows?: number }>;
}

/** The part of PGlite that the store uses. */
export interface PGliteDatabase extends PGliteQueryable {
  readonly waitReady: Promise<void>;
  transaction<T>(work: (transaction: PGliteQueryable) => Promise<T>): Promise<T>;
}

export function pgliteDriver(database: PGliteDatabase): Driver {
  return {
    ...connectionOf(database),
    hasOneConnection: true,
    isEmbedded: true,
    async transaction(work) {
      let hasBegun = false;
      try {
        return await database.transaction((transaction) => {
          hasBegun = true;
          return work(connectionOf(transaction));
        });
      } catch (error) {
        throw hasBegun ? error : toStoreError(error);
      }
    },
  };
}

function connectionOf(client: PGliteQueryable): Connection {
  return {
    async query(text, values) {
      const { rows, affectedRows } = await client.query(text, values as unknown[]);
      // As in pg, a SELECT counts the rows that it returns.
      return { rows, rowCount: affectedRows || rows.length };
    },
  };
}
