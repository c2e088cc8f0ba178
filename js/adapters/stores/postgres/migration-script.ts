// The migrations as one SQL statement, for teams that apply schema changes with a tool of their own.
import {
  CREATE_MIGRATIONS,
  GRANTS_FOR_NEW_TABLES,
  IS_TOO_OLD,
  lockNamed,
  TOO_OLD,
  tasksOf,
} from './migrate.js';
import { MIGRATIONS, type Migration } from './migrations.js';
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
  if ${IS_TOO_OLD} then
    raise '${TOO_OLD}';
  end if;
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

function unlessApplied(migration: Migration, index: number): string {
  const statements = tasksOf(migration, index + 1).flatMap(({ sql }) => sql);
  return `  if not exists (select from queue_contract.migrations where number = ${index + 1}) then
    ${statements.join(';\n    ')};
  end if;`;
}
