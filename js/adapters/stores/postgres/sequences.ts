// Logical replication copies a table's rows, but leaves its sequences at their start. New rows would
// then collide with old ones, or be sent before them.
import type { Query } from './sql.js';

const COUNTED_COLUMNS = [
  ['dead_letters', 'id'],
  ['audit', 'position'],
  ['outbox', 'id'],
  ['outbox', 'position'],
];

/** Finding the highest value may take a scan, so a few rows show whether that is needed. */
const catchUp = ([table, column]: string[]) => {
  const sequence = `'queue_contract.${table}_${column}_seq'`;
  return `
    select case when not has_sequence_privilege(${sequence}, 'update') then null
      when (select max(${column}) from (select ${column} from queue_contract.${table} limit 1000) few)
        > coalesce(pg_sequence_last_value(${sequence}), 0)
      then setval(${sequence}, (select max(${column}) from queue_contract.${table}))::text end`;
};

/** Moves each sequence past its table's rows, if it is behind them and this role may. */
export async function catchUpSequences(query: Query): Promise<void> {
  for (const counted of COUNTED_COLUMNS) await query(catchUp(counted));
}
