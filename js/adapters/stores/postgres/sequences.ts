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
  const allowed = await query<{ at: number }>(COUNTED_COLUMNS.map(ifAllowed).join(' union all '));
  if (allowed.length === 0) return;
  await query(allowed.map(({ at }) => catchUp(COUNTED_COLUMNS[at])).join(' union all '));
}

type CountedColumn = (typeof COUNTED_COLUMNS)[number];

const sequenceOf = ({ table, column }: CountedColumn) => `'queue_contract.${table}_${column}_seq'`;

function ifAllowed(counted: CountedColumn, at: number): string {
  const may = (rights: string) => `has_sequence_privilege(${sequenceOf(counted)}, '${rights}')`;
  return `select ${at} as at where ${may('update')} and ${may('select, usage')}
    and has_table_privilege('queue_contract.${counted.table}', 'select')`;
}

function catchUp(counted: CountedColumn): string {
  const [{ table, column, sample }, sequence] = [counted, sequenceOf(counted)];
  const highest = (limit: string) =>
    `(select max(${column}) from (select ${column} from queue_contract.${table} ${limit}) counted)`;
  return `select setval(${sequence}, ${highest('')})::text
    where ${highest(sample)} > coalesce(pg_sequence_last_value(${sequence}), 0)`;
}
