"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.migrationScript = migrationScript;
// The migrations as one SQL statement, for teams that apply schema changes with a tool of their own.
const migrate_js_1 = require("./migrate.js");
const migrations_js_1 = require("./migrations.js");
const sql_js_1 = require("./sql.js");
/** A single DO block is atomic whether or not the tool wraps it in a transaction. */
function migrationScript(schema) {
    (0, sql_js_1.checkSchema)(schema);
    const script = `-- Creates or updates queue-contract's tables. It skips the migrations that are applied already.
do $migrations$
declare
  statement text;
begin
  perform pg_advisory_xact_lock(${(0, migrate_js_1.lockNamed)(schema)});
  if current_setting('server_encoding') not in ('UTF8', 'SQL_ASCII') then
    raise 'The store needs a database in UTF8.';
  end if;
  if to_regnamespace('queue_contract') is null then
    create schema queue_contract;
  end if;
  if to_regclass('queue_contract.migrations') is null then
    ${migrate_js_1.CREATE_MIGRATIONS};
  end if;

${migrations_js_1.MIGRATIONS.map(unlessApplied).join('\n\n')}

  -- New tables get the grants of the old ones.
  for statement in ${migrate_js_1.GRANTS_FOR_NEW_TABLES}
  loop
    execute statement;
  end loop;
end
$migrations$;`;
    return script.replace(/\bqueue_contract\b/g, `"${schema}"`);
}
function unlessApplied(migration, index) {
    const statements = (0, migrate_js_1.tasksOf)(migration, index + 1).flatMap(({ sql }) => sql);
    return `  if not exists (select from queue_contract.migrations where number = ${index + 1}) then
    ${statements.join(';\n    ')};
  end if;`;
}
