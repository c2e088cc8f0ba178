// The store's writes in a transaction that the caller opened, through a library of their own.
import { LeaseLostError } from '../../../errors.js';
import type { CompleteCommand, Lease } from '../../../store/commands.js';
import type { Commit, Transaction } from '../../../store/records.js';
import { insertAudit, parametersOf } from './audit.js';
import type { Database, Query } from './database.js';
import { asText } from './sql.js';

/** How long a transaction may keep its completed job locked, and so from being taken over. */
export const LEASES_TO_COMMIT = 3;
const LARGEST_SETTING = 2 ** 31 - 1;

/** On a pool or in autocommit, each statement has a transaction id of its own. */
export const IS_SAME_TRANSACTION = 'txid_current()::text = $transactionId::text';

export const IN_NO_TRANSACTION =
  "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";

/**
 * Runs a statement that ends in a SELECT, casts every parameter, and writes only under
 * IS_SAME_TRANSACTION. Libraries convert values and rename columns in ways of their own, so values
 * cross as text, and a column's name must be one word. Errors stay the library's.
 */
export async function writeIn<Row>(
  { schema }: Database,
  transaction: Transaction,
  sql: string,
  parameters: object,
): Promise<Row> {
  const { rows } = await transaction.query<{ id: string }>('select txid_current()::text as id');
  const named: Record<string, unknown> = { ...parameters, transactionId: rows[0].id };
  const values: unknown[] = [];
  const text = sql
    .replace(/\$([a-z]\w*)/g, (_, key) => `$${values.push(asText(named[key]))}::text`)
    .replace(/\bqueue_contract\b/g, `"${schema}"`);
  return (await transaction.query<Row>(text, values)).rows[0];
}

const IS_MINE = 'key = $key::bytea and token = $token::uuid';

/** Always true. It leaves a stricter limit of the server's own as it is. */
const LIMITS_IDLING = `set_config('idle_in_transaction_session_timeout', least($idleMs::bigint, nullif(
  date_part('epoch', current_setting('idle_in_transaction_session_timeout')::interval) * 1000, 0
)::bigint)::text, true) <> ''`;

const COMPLETE = `
  with completed as (
    update queue_contract.jobs set
      state = 'completed', result = $result::bytea, reason = null,
      updated_at = statement_timestamp(), due_at = statement_timestamp()
    where ${IS_MINE} and state = 'running' and ${IS_SAME_TRANSACTION} and ${LIMITS_IDLING}
    returning cohort
  ), audited as (${insertAudit('completed')})
  select ${IS_SAME_TRANSACTION} as inside, exists (select from completed) as held`;

export async function completeIn(
  database: Database,
  transaction: Transaction,
  command: CompleteCommand,
): Promise<void> {
  const idleMs = Math.min(LEASES_TO_COMMIT * command.lease.leaseMs, LARGEST_SETTING);
  const parameters = { ...parametersOf(command), result: command.result, idleMs };
  const { inside, held } = await writeIn<Record<'inside' | 'held', boolean>>(
    database,
    transaction,
    COMPLETE,
    parameters,
  );
  if (!inside) throw new TypeError(IN_NO_TRANSACTION);
  if (!held) throw new LeaseLostError();
}

/** A transaction that is still open has the row locked, and nothing here waits for it. */
const FIND_COMMIT = `
  select (select state from queue_contract.jobs where ${IS_MINE} for share skip locked) as state
  from queue_contract.jobs where ${IS_MINE}`;

export async function findCommit(query: Query, lease: Lease): Promise<Commit> {
  const [row] = await query<{ state: string | null }>(FIND_COMMIT, lease);
  if (!row) return 'lease-lost';
  if (row.state === null) return 'open';
  return row.state === 'completed' ? 'committed' : 'rolled-back';
}
