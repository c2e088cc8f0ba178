import type { MigrationProgress } from '../../../store/adapter.js';
import type { Database } from './database.js';
import { type Migration } from './migrations.js';
type OnProgress = (progress: MigrationProgress) => void;
export declare const CREATE_MIGRATIONS = "create table queue_contract.migrations (\n      number integer primary key,\n      applied_at timestamptz not null default now()\n    )";
/** Returns the numbers of the migrations that this call applied. */
export declare function migrate(database: Database, onProgress: OnProgress, migrations?: readonly Migration[]): Promise<number[]>;
/** A migration's statements, in groups that say what they do. */
export declare function tasksOf({ statements, backfills, indexes }: Migration, number: number): {
    number: number;
    task: string;
    sql: string[];
}[];
/** A role that could work on the jobs can work on the tables that this transaction has created. */
export declare const GRANTS_FOR_NEW_TABLES = "\n  select format('grant %s on %s to %s', privilege_type, created.oid::regclass,\n    case when grantee = 0 then 'public' else grantee::regrole::text end) as \"grant\"\n  from pg_class jobs, aclexplode(jobs.relacl), pg_class created\n  join pg_type row_type on row_type.oid = created.reltype\n  where jobs.oid = 'queue_contract.jobs'::regclass\n    and created.relnamespace = jobs.relnamespace and created.relkind = 'r'\n    and row_type.xmin::text = (txid_current() % 4294967296)::text";
export declare function lockNamed(name: string): string;
export {};
