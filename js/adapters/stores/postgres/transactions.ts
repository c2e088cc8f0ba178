// The store's writes in a handler's transaction, or in one that the caller has opened.
import type { Records, Transactions } from '../../../store/adapter.js';
import type { Transaction } from '../../../transaction.js';
import { withPlainArray } from './binary-array.js';
import type { Database } from './database.js';
import { withNesting } from './nested-transactions.js';
import { read } from './read.js';
import type { Query } from './sql.js';
import { asText, epochMs } from './sql.js';
import { write } from './write.js';

/** How long a transaction may keep its completed job locked, and so from being taken over. */
const LEASES_TO_COMMIT = 3;
const LARGEST_SETTING = 2 ** 31 - 1;

/** On a pool or in autocommit, each statement has a transaction id of its own. */
export const IS_SAME_TRANSACTION = 'txid_current()::text = $transactionId::text';

export const IN_NO_TRANSACTION =
  "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";

/** Always true. It leaves a stricter limit of the server's own as it is. */
const LIMITS_IDLING = `(select set_config('idle_in_transaction_session_timeout', least($idleMs::bigint,
  nullif(${epochMs("current_setting('idle_in_transaction_session_timeout')::interval")}, 0)::bigint
)::text, true) <> '')`;

export function transactions(database: Database): Transactions {
  const { hasOneConnection, isEmbedded } = database.driver;

  function recordsOn(query: Query, guard: string, leaseMs: number): Records {
    const idleMs = Math.min(LEASES_TO_COMMIT * leaseMs, LARGEST_SETTING);
    const limiting: Query = (sql, parameters) => query(sql, { ...parameters, idleMs });
    return {
      read: (wanted) => read(query, wanted, isEmbedded),
      write: (changes) => write(limiting, changes, guard),
    };
  }

  return {
    blocksRenewals: hasOneConnection && !isEmbedded,
    run(work, { signal, timeoutMs, leaseMs }) {
      // On one connection the job is locked from the start, and the handler may still idle.
      const guard = hasOneConnection ? 'true' : LIMITS_IDLING;
      // A worker that is alive ends its own transaction first, and so reports the timeout as one.
      const idleMs = timeoutMs + LEASES_TO_COMMIT * leaseMs;
      return database.handlerTransaction(
        (session, query) =>
          work((task) => withNesting(session, task), recordsOn(query, guard, leaseMs)),
        { signal, idleMs },
      );
    },
    async join(transaction, leaseMs) {
      const query = await queryIn(database, transaction);
      const records = recordsOn(query, `${IS_SAME_TRANSACTION} and ${LIMITS_IDLING}`, leaseMs);
      return {
        ...records,
        async read(wanted, isShared) {
          const [{ inside }] = await query<{ inside: boolean }>(
            `select ${IS_SAME_TRANSACTION} as inside`,
          );
          if (!inside) throw new TypeError(IN_NO_TRANSACTION);
          return records.read(wanted, isShared);
        },
      };
    },
  };
}

/**
 * For statements that end in a SELECT, cast every parameter, and write only under
 * IS_SAME_TRANSACTION. Libraries convert values and rename columns in ways of their own, so values
 * cross as text, and a column's name must be one word. Errors stay the library's.
 */
export async function queryIn({ schema }: Database, transaction: Transaction): Promise<Query> {
  const { rows } = await transaction.query<{ id: string }>('select txid_current()::text as id');
  return async <Row>(sql: string, parameters?: object) => {
    const named: Record<string, unknown> = { ...parameters, transactionId: rows[0].id };
    const values: unknown[] = [];
    const text = sql
      .replace(
        /\$([a-z]\w*)/g,
        (_, key) => `$${values.push(asText(withPlainArray(named[key])))}::text`,
      )
      .replace(/\bqueue_contract\b/g, `"${schema}"`);
    return (await transaction.query<Row>(text, values)).rows;
  };
}
