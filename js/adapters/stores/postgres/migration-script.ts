// The migrations as one SQL statement, for teams that apply schema changes with a tool of their own.
import {
  CREATE_MIGRATIONS,
  createIndex,
  GRANTS_FOR_NEW_TABLES,
  lockNamed,
  SMALL_TABLE_BYTES,
} from './migrate.js';
import { type Index, MIGRATIONS, type Migration } from './migrations.js';
import { checkSchema } from './sql.js';

/** A single DO block is atomic whether or not the tool wraps it in a transaction. */
export function migrationScript(schema: string): string {
  checkSchema(schema);
  const script = `-- Creates or updates queue-contract's tables. It skips the migrations that are applied already.
do $migrations$
declare
  statement text;
begin
  perform pg_advisory_xact_lock(${lockNamed(schema)});
  if current_setting('server_encoding') not in ('UTF8', 'SQL_ASCII') then
    raise 'The store needs a database in UTF8.';
  end if;
  if to_regnamespace('queue_contract') is null then
    create schema queue_contract;
  end if;
  if to_regclass('queue_contract.migrations') is null then
    ${CREATE_MIGRATIONS};
  end if;

${MIGRATIONS.map(unlessApplied).join('\n\n')}

  -- New tables get the grants of the old ones.
  for statement in ${GRANTS_FOR_NEW_TABLES}
  loop
    execute statement;
  end loop;
end
$migrations$;`;
  return script.replace(/\bqueue_contract\b/g, `"${schema}"`);
}

function unlessApplied({ statements, indexes = [] }: Migration, index: number): string {
  const record = `insert into queue_contract.migrations (number) values (${index + 1})`;
  return `  if not exists (select from queue_contract.migrations where number = ${index + 1}) then
    ${[...statements, ...indexes.map(ifSmall), record].join(';\n    ')};
  end if;`;
}

/** On a large table it must be built concurrently, which cannot be done in a transaction. */
function ifSmall(index: Index): string {
  const quotable = createIndex(index, 'concurrently').replaceAll("'", "''");
  return `if pg_relation_size('queue_contract.${index.table}') < ${SMALL_TABLE_BYTES} then
      ${createIndex(index)};
    else
      raise warning 'Now run, outside a transaction: ${quotable}';
    end if`;
}
