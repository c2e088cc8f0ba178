import { sha256 } from '../../consumer/keys.js';
import type { Database, Query } from './database.js';

/**
 * Number 1 is first. Once released, a migration is never edited, and a later one must leave the
 * previous release's statements working: both run side by side during a deploy.
 *
 * Users' JSON is kept as bytes or text, since jsonb refuses `\u0000`.
 */
const MIGRATIONS: string[][] = [
  [
    // No indexed column changes after the first claim, so updates touch no index.
    `create table queue_contract.jobs (
      key bytea primary key,
      consumer text not null,
      state text not null,
      token uuid,
      attempts integer not null,
      due_at timestamptz not null,
      opened_at timestamptz not null default now(),
      created_at timestamptz not null default now(),
      updated_at timestamptz not null default now(),
      version bigint,
      content_hash bytea,
      subject_hash bytea,
      identifiers text,
      reason text,
      dead_letter_id bigint,
      result bytea
    ) with (fillfactor = 90)`,
    'create index jobs_by_age on queue_contract.jobs (created_at)',
    'create index jobs_by_subject on queue_contract.jobs (subject_hash) where subject_hash is not null',
    `create table queue_contract.steps (
      job_key bytea not null,
      name text not null,
      open_calls uuid[] not null,
      started_at timestamptz not null default now(),
      finished_at timestamptz,
      result bytea,
      primary key (job_key, name)
    )`,
    `create table queue_contract.dead_letters (
      id bigint generated always as identity primary key,
      consumer text not null,
      body_hash bytea not null,
      reason text not null,
      state text not null default 'open',
      deliveries bigint not null default 1,
      created_at timestamptz not null default now(),
      last_seen_at timestamptz not null default now(),
      job_key bytea,
      subject_hash bytea,
      identifiers text,
      message_id text,
      version bigint,
      bytes bigint not null,
      path text,
      diagnosis text,
      error_message text,
      body bytea,
      unique (consumer, body_hash, reason)
    )`,
    'create index dead_letters_by_job on queue_contract.dead_letters (job_key)',
    'create index dead_letters_by_subject on queue_contract.dead_letters (subject_hash)',
    `create table queue_contract.audit (
      position bigint generated always as identity,
      at timestamptz not null default statement_timestamp(),
      consumer text not null,
      event text not null,
      job_key bytea,
      dead_letter_id bigint,
      attempt integer,
      version bigint,
      bytes bigint,
      message_id text,
      reason text,
      detail text
    )`,
    'create index audit_by_job on queue_contract.audit (job_key)',
    `create index audit_by_dead_letter on queue_contract.audit (dead_letter_id)
      where dead_letter_id is not null`,
    `create table queue_contract.payloads (
      key_hash bytea primary key,
      subject_hash bytea,
      content_hash bytea,
      data bytea,
      expires_at timestamptz not null
    )`,
    'create index payloads_by_subject on queue_contract.payloads (subject_hash)',
    'create index payloads_by_expiry on queue_contract.payloads (expires_at)',
  ],
];

/** Returns the numbers of the migrations that this call applied. */
export async function migrate(database: Database): Promise<number[]> {
  // With nothing to do it needs no lock, and no right to create anything.
  if ((await currentNumber(database.query, database.schema)) >= MIGRATIONS.length) return [];
  return database.transaction(async (query) => {
    const lock = sha256(`queue-contract ${database.schema}`).readBigInt64BE().toString();
    await query('select pg_advisory_xact_lock($lock::text::bigint)', { lock });
    const current = await currentNumber(query, database.schema);
    if (current === 0) await prepareSchema(query, database.schema);
    const applied: number[] = [];
    for (let number = current + 1; number <= MIGRATIONS.length; number++) {
      for (const statement of MIGRATIONS[number - 1]) await query(statement);
      await query('insert into queue_contract.migrations (number) values ($number)', { number });
      applied.push(number);
    }
    return applied;
  });
}

async function currentNumber(query: Query, schema: string): Promise<number> {
  const tables = await query(
    "select from pg_tables where schemaname = $schema and tablename = 'migrations'",
    { schema },
  );
  if (tables.length === 0) return 0;
  const [{ number }] = await query<{ number: number }>(
    'select coalesce(max(number), 0) as number from queue_contract.migrations',
  );
  return number;
}

async function prepareSchema(query: Query, schema: string): Promise<void> {
  const [{ encoding, hasSchema }] = await query<{ encoding: string; hasSchema: boolean }>(
    `select current_setting('server_encoding') as encoding,
      exists (select from pg_namespace where nspname = $schema) as "hasSchema"`,
    { schema },
  );
  // Elsewhere one message with an unusual character could never be recorded.
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
    throw new Error(`The store needs a database in UTF8, and this one is in ${encoding}.`);
  }
  // IF NOT EXISTS would still need the right to create a schema.
  if (!hasSchema) await query('create schema queue_contract');
  await query(`create table queue_contract.migrations (
    number integer primary key,
    applied_at timestamptz not null default now()
  )`);
}
