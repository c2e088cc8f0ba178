import { withPlainArray } from './binary-array.js';
import {
  type PostgresConnection,
  type PostgresDriver,
  type Statement,
  toStoreError,
} from './driver.js';

interface PGliteQueryable {
  query(
    text: string,
    values?: unknown[],
    options?: { parsers?: Record<number, (text: string) => unknown> },
  ): Promise<{ rows: unknown[]; affectedRows?: number }>;
}

/** The part of PGlite that the store uses. */
export interface PGliteDatabase extends PGliteQueryable {
  readonly waitReady: Promise<void>;
  transaction<T>(work: (transaction: PGliteQueryable) => Promise<T>): Promise<T>;
}

/**
 * This driver needs no deadlines: PGlite has no network to go silent, and no other session to wait
 * for.
 */
export function pgliteDriver(database: PGliteDatabase): PostgresDriver {
  return {
    hasOneConnection: true,
    isEmbedded: true,
    connect: (work) => work(sessionOf(database)),
    async transaction(work) {
      let hasBegun = false;
      try {
        return await database.transaction((transaction) => {
          hasBegun = true;
          return work(sessionOf(transaction));
        });
      } catch (error) {
        throw hasBegun ? error : toStoreError(error);
      }
    },
  };
}

function sessionOf(client: PGliteQueryable): PostgresConnection {
  return {
    async query({ text, values, parsers }: Statement) {
      const options = parsers && { parsers };
      const { rows, affectedRows } = await client.query(text, values?.map(withPlainArray), options);
      // As in pg, a SELECT counts the rows that it returns.
      return { rows, rowCount: affectedRows || rows.length };
    },
  };
}
