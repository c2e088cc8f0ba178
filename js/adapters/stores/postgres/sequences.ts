// Logical replication copies a table's rows, but leaves its sequences behind. New rows would then
// collide with old ones, or be sent before them.
import type { Query } from './sql.js';

/** `sample` is the rows that show whether the sequence is behind. */
const COUNTED_COLUMNS = [
  { table: 'dead_letters', column: 'id', sample: '' },
  { table: 'outbox', column: 'id', sample: '' },
  { table: 'outbox', column: 'position', sample: '' },
  // This table is large, and the column has no index.
  { table: 'audit', column: 'position', sample: 'limit 1000' },
];

/** Moves each sequence past its table's rows, if it is behind them and this role may. */
export async function catchUpSequences(query: Query): Promise<void> {
  for (const { table, column, sample } of COUNTED_COLUMNS) {
    const sequence = `'queue_contract.${table}_${column}_seq'`;
    const allowed = await query(`select where has_sequence_privilege(${sequence}, 'update')`);
    if (allowed.length === 0) continue;
    const highest = (limit: string) =>
      `(select max(${column}) from (select ${column} from queue_contract.${table} ${limit}) counted)`;
    await query(`select setval(${sequence}, ${highest('')})::text
      where ${highest(sample)} > coalesce(pg_sequence_last_value(${sequence}), 0)`);
  }
}
