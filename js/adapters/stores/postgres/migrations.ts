// A migration is never edited once it is released. Users' JSON is kept as bytes or text, because
// jsonb refuses `\u0000`.
import { StoreError } from '../../../errors.js';

export interface Migration {
  /** Statements whose duration does not depend on the size of a table. */
  readonly statements: readonly string[];
  /** Statements that fill new columns, each under a description that is shown as progress. */
  readonly backfills?: Readonly<Record<string, string>>;
  /** Indexes to build, unless they exist already. */
  readonly indexes?: readonly TableIndex[];
}

export interface TableIndex {
  readonly name: string;
  readonly table: string;
  readonly definition: string;
}

const FIRST: Migration = {
  statements: [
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
};

const byOtherSubjects = (table: string): TableIndex => ({
  name: `${table}_by_other_subjects`,
  table,
  definition: 'using gin (other_subjects) where other_subjects is not null',
});

const SECOND: Migration = {
  statements: [
    `alter table queue_contract.jobs
      add contract text,
      add comparable_hash bytea,
      add other_subjects bytea[],
      add deferrals integer not null default 0,
      add takeovers integer not null default 0`,
    `alter table queue_contract.dead_letters
      add other_subjects bytea[],
      add type text,
      add resend text`,
  ],
  indexes: [byOtherSubjects('jobs'), byOtherSubjects('dead_letters')],
};

const THIRD: Migration = {
  statements: [
    `create table queue_contract.outbox (
      id bigint generated always as identity primary key,
      position bigint generated always as identity,
      name text not null,
      created_at timestamptz not null default statement_timestamp(),
      delay_ms float8 not null,
      subject_hash bytea,
      envelope bytea not null,
      body bytea not null
    )`,
    'create index outbox_in_order on queue_contract.outbox (name, position)',
    // A row gets its final position as its transaction commits, so no publisher waits for another.
    // The trigger finds the row by ctid, because any other lookup would make serializable
    // transactions conflict with each other.
    `create function queue_contract.outbox_take_position() returns trigger
      language plpgsql set enable_seqscan = off as '
      begin
        update queue_contract.outbox set position = default where ctid = new.ctid;
        return null;
      end'`,
    `create constraint trigger take_position after insert on queue_contract.outbox
      initially deferred for each row execute function queue_contract.outbox_take_position()`,
    `create table queue_contract.outbox_turns (
      name text primary key,
      token uuid not null,
      due_at timestamptz not null
    )`,
  ],
};

const FOURTH: Migration = {
  statements: [
    'alter table queue_contract.dead_letters add stack text, add corrected_body bytea',
    'alter table queue_contract.audit add actor text',
    `create table queue_contract.tombstones (
      hash bytea primary key,
      created_at timestamptz not null default now()
    )`,
    // Release 0.1.0 discards, erases and overwrites dead letters without knowing of the later
    // columns. This trigger clears those columns for it.
    `create function queue_contract.clear_later_columns() returns trigger language plpgsql as '
      begin
        if new.stack = old.stack
          and current_setting(''dead_letter.writes_stack'', true) is distinct from ''on''
          then new.stack = null; end if;
        if new.body is null then new.corrected_body = null; new.resend = null; end if;
        if new.state = ''erased'' then new.type = null; new.other_subjects = null; end if;
        return new;
      end'`,
    `create trigger clear_later_columns before update on queue_contract.dead_letters for each row
      when (new.body is null or new.error_message is distinct from old.error_message)
      execute function queue_contract.clear_later_columns()`,
  ],
  indexes: [
    {
      name: 'audit_by_outcome',
      table: 'audit',
      definition: "(consumer, event, at) where event <> 'claimed'",
    },
    {
      name: 'dead_letters_open',
      table: 'dead_letters',
      definition: "(consumer) where state = 'open'",
    },
  ],
};

const FIFTH: Migration = {
  statements: [
    // Jobs that are claimed together fill a page, and are completed together. An update avoids
    // writing to the indexes (a HOT update) only if the new row version fits on the same page.
    'alter table queue_contract.jobs set (fillfactor = 50)',
    // A job's cohort is the millisecond in which it was created. The audit index sorts by cohort
    // before the job's key, which is a hash. So new jobs write to the end of the index, and `prune`
    // works at its start.
    `alter table queue_contract.jobs
      add cohort bigint not null default date_part('epoch', now()) * 1000`,
    'alter table queue_contract.audit add cohort bigint not null default 0',
    // Release 0.1.0 cannot use the new index, so it replaces the old one only in a schema that this
    // transaction has created.
    `do 'begin
      if (select applied_at = now() from queue_contract.migrations where number = 1) then
        drop index queue_contract.audit_by_job;
        create index audit_by_cohort on queue_contract.audit (cohort, job_key);
      end if;
    end'`,
  ],
};

const SIXTH: Migration = {
  statements: [
    `alter table queue_contract.jobs add revision integer not null default 0, add type text, add origin bytea`,
    // Renaming the column makes an earlier release's statements fail. Its workers would otherwise
    // write jobs without changing the revision.
    'alter table queue_contract.jobs rename token to lease_token',
    'drop trigger clear_later_columns on queue_contract.dead_letters',
    'drop function queue_contract.clear_later_columns',
    `alter table queue_contract.dead_letters
      add revision integer not null default 0,
      add error_name text,
      add error_code text,
      add http_status integer,
      add router text,
      add is_uncertain boolean not null default false`,
    // Under a logical replication publication of all tables, PostgreSQL refuses updates and deletes
    // in a table that has no replica identity.
    'alter table queue_contract.audit replica identity full',
    'drop index if exists queue_contract.audit_by_job',
    'alter table queue_contract.outbox add held_until timestamptz, add seen_subject_hash bytea',
    `create table queue_contract.pulses (
      id text primary key,
      text text not null,
      at timestamptz not null default now()
    ) with (fillfactor = 50)`,
    `create table queue_contract.offloads (
      name text primary key,
      home text not null,
      subject_hash bytea,
      seen_subject_hash bytea,
      data bytea,
      needed_until timestamptz not null
    )`,
    'create index offloads_by_time on queue_contract.offloads (home, needed_until)',
    'create index offloads_by_subject on queue_contract.offloads (subject_hash)',
    'create index offloads_by_seen_subject on queue_contract.offloads (seen_subject_hash)',
    'drop index queue_contract.outbox_in_order',
    // With these grants, a role needs rights only on the tables. The sequences reveal nothing but
    // numbers.
    'grant usage on sequence queue_contract.dead_letters_id_seq to public',
    'grant select on sequence queue_contract.outbox_position_seq to public',
    // Release 0.2.0 built indexes concurrently, which leaves an invalid index if it is interrupted.
    `do 'declare name text; begin
      for name in select indexrelid::regclass::text from pg_index join pg_class on oid = indrelid
        where relnamespace = ''queue_contract''::regnamespace and not indisvalid
      loop execute ''drop index '' || name; end loop;
    end'`,
  ],
  backfills: {
    // Only the error is cut out of the diagnosis and parsed. It comes first and holds only plain
    // words, while the rest may be JSON that PostgreSQL cannot parse.
    "reading the dead letters' errors": `
      update queue_contract.dead_letters set (error_name, error_code, http_status) = (
        select error ->> 'name', error ->> 'code', (error ->> 'httpStatus')::integer
        from cast(substring(diagnosis from '^[{]"error":([^}]*[}])') as json) error)
      where starts_with(diagnosis, '{"error":')`,
    'marking the dead letters that have an uncertain step': `
      update queue_contract.dead_letters letter set is_uncertain = true where exists (
        select from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
        where job.key = letter.job_key and job.dead_letter_id = letter.id
          and step.finished_at is null and step.open_calls <> '{}')`,
  },
  indexes: [
    ...(SECOND.indexes ?? []),
    ...(FOURTH.indexes ?? []),
    { name: 'audit_by_cohort', table: 'audit', definition: '(cohort, job_key)' },
    {
      name: 'jobs_reopened',
      table: 'jobs',
      definition: '(opened_at) where opened_at > created_at',
    },
    {
      name: 'outbox_in_line',
      table: 'outbox',
      definition: '(name, position) where held_until is null',
    },
    {
      name: 'outbox_held',
      table: 'outbox',
      definition: '(name, held_until) where held_until is not null',
    },
  ],
};

export const MIGRATIONS: readonly Migration[] = [FIRST, SECOND, THIRD, FOURTH, FIFTH, SIXTH];

export const LATEST_MIGRATION = '(select max(number) from queue_contract.migrations)';

export function refuseNewer(migration: number): void {
  if (migration <= MIGRATIONS.length) return;
  throw new StoreError(
    `The database is at migration ${migration}, and this release of queue-contract knows ${MIGRATIONS.length}. Upgrade the package.`,
    { code: 'STORE_TOO_NEW' },
  );
}
