// The store's writes in a handler's transaction, or in one that the caller has opened.
import { unrecordedEffect } from '../../../errors.js';
import type { Records, Transactions } from '../../../store/adapter.js';
import type { Transaction } from '../../../transaction.js';
import { withPlainArray } from './binary-array.js';
import type { Database } from './database.js';
import { withNesting } from './nested-transactions.js';
import { read } from './read.js';
import type { Query } from './sql.js';
import { asText, epochMs } from './sql.js';
import { write } from './write.js';

/**
 * For how many lease periods an idle transaction may keep its completed job locked. While the job
 * is locked, no other worker can take it over.
 */
const LEASES_TO_COMMIT = 3;
const LARGEST_SETTING = 2 ** 31 - 1;

/**
 * Checks that a handle is really in a transaction. On a pool or in autocommit mode, each statement
 * has a different transaction id.
 */
export const IS_SAME_TRANSACTION = 'txid_current()::text = $transactionId::text';

export const IN_NO_TRANSACTION =
  "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";

/**
 * A condition that is always true, and sets the transaction's idle timeout as a side effect. If the
 * server's own timeout is stricter, that one is kept.
 */
const SET_IDLE_TIMEOUT = `(select set_config('idle_in_transaction_session_timeout', least($idleMs::bigint,
  nullif(${epochMs("current_setting('idle_in_transaction_session_timeout')::interval")}, 0)::bigint
)::text, true) <> '')`;

export function transactions(database: Database): Transactions {
  const { hasOneConnection, isEmbedded } = database.driver;

  function recordsOn(query: Query, guard: string, leaseMs: number): Records {
    const idleMs = Math.min(LEASES_TO_COMMIT * leaseMs, LARGEST_SETTING);
    const queryWithIdleLimit: Query = (sql, parameters) => query(sql, { ...parameters, idleMs });
    return {
      read: (wanted) => read(query, wanted, isEmbedded),
      write: (changes) => write(queryWithIdleLimit, changes, guard),
    };
  }

  return {
    blocksRenewals: hasOneConnection && !isEmbedded,
    run(work, { signal, timeoutMs, leaseMs }) {
      // With a single connection, the job is locked before the handler's work, and the handler may
      // still be idle for a long time. So the short idle timeout is not set.
      const guard = hasOneConnection ? 'true' : SET_IDLE_TIMEOUT;
      // The server's idle timeout is longer than the handler's. A live worker thus ends its own
      // transaction first, and reports a timeout rather than a lost connection.
      const idleMs = timeoutMs + LEASES_TO_COMMIT * leaseMs;
      return database.handlerTransaction(
        (session, query) =>
          work((task) => withNesting(session, task), recordsOn(query, guard, leaseMs)),
        { signal, idleMs },
      );
    },
    async join(transaction, leaseMs) {
      const query = await queryIn(database, transaction);
      const records = recordsOn(query, `${IS_SAME_TRANSACTION} and ${SET_IDLE_TIMEOUT}`, leaseMs);
      return {
        ...records,
        async read(wanted, isShared) {
          const [{ inside }] = await query<{ inside: string }>(
            `select (${IS_SAME_TRANSACTION})::text as inside`,
          );
          // The handler's own statements on that handle have been committed one by one.
          if (inside !== 'true') throw unrecordedEffect(IN_NO_TRANSACTION);
          return records.read(wanted, isShared);
        },
      };
    },
  };
}

/**
 * Runs the store's statements through the caller's own transaction. Each statement must end in a
 * SELECT, cast every parameter, and write only if IS_SAME_TRANSACTION holds. Database libraries
 * convert values and rename columns in their own ways, so values go both ways as text, and a
 * column's name must be one lower-case word. The library's errors are not wrapped.
 */
export async function queryIn({ schema }: Database, transaction: Transaction): Promise<Query> {
  async function run<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    const { rows } = await transaction.query<object>(text, values);
    return rows.map(withLowerCaseNames) as Row[];
  }
  const [{ id }] = await run<{ id: string }>('select txid_current()::text as id');
  return async <Row>(sql: string, parameters?: object) => {
    const named: Record<string, unknown> = { ...parameters, transactionId: id };
    const values: unknown[] = [];
    const text = sql
      .replace(
        /\$([a-z]\w*)/g,
        (_, key) => `$${values.push(asText(withPlainArray(named[key])))}::text`,
      )
      .replace(/\bqueue_contract\b/g, `"${schema}"`);
    return run<Row>(text, values);
  };
}

const withLowerCaseNames = (row: object) =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [name.toLowerCase(), value]));
