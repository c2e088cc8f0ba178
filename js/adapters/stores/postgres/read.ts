// Reads the records for many commands in one statement, so that they all come from one snapshot.
import type { Found, Wanted } from '../../../store/adapter.js';
import { LATEST_MIGRATION, refuseNewer } from './migrations.js';
import {
  JOB_COLUMNS,
  LETTER_COLUMNS,
  RESULT_COLUMN,
  type Row,
  STEP_COLUMNS,
  toJob,
  toLetter,
  toStep,
} from './rows.js';
import type { Query } from './sql.js';
import { asJson, byteArray, bytea, epochMs, recordsOf } from './sql.js';

const GIVEN = `key bytea, steps boolean, "letterId" bigint, consumers text[], hashes bytea[],
  tombstones bytea[], "newLetter" boolean`;

const letters = (condition: string) => `(select json_agg(letter) from (
  select ${LETTER_COLUMNS} from queue_contract.dead_letters where ${condition}) letter)`;

/**
 * The subqueries of the read statement. Each is included only if some command needs it, because
 * even an unused subquery costs time.
 */
const PARTS = {
  key: `(select to_json(job) from (
    select ${JOB_COLUMNS}, ${RESULT_COLUMN} from queue_contract.jobs where key = given.key) job)`,
  steps: `(select json_agg(step) from (
    select ${STEP_COLUMNS} from queue_contract.steps where given.steps and job_key = given.key) step)`,
  letterId: letters('id = given."letterId"'),
  lettersAt: letters('consumer = any (given.consumers) and body_hash = any (given.hashes)'),
  tombstones: `(select ${epochMs('max(created_at)')} from queue_contract.tombstones
    where hash = any (given.tombstones))`,
  newLetter: `case when given."newLetter" then json_build_object(
    'id', nextval('queue_contract.dead_letters_id_seq')::text,
    'createdAt', ${epochMs('clock_timestamp()')}) end`,
};

type ReadPart = keyof typeof PARTS;
const NAMES = Object.keys(PARTS) as ReadPart[];
const statements = new Map<string, string>();

function statementFor(parts: ReadPart[]): string {
  const name = parts.join();
  const sql =
    statements.get(name) ??
    `select json_build_array(
      ${epochMs('statement_timestamp()')}, ${epochMs('pg_postmaster_start_time()')}, ${LATEST_MIGRATION},
      (select json_agg(found) from (
        select ${parts.map((part) => `${PARTS[part]} as "${part}"`)}
        from (${recordsOf('$wanted', GIVEN)}) given) found))::text as answer`;
  statements.set(name, sql);
  return sql;
}

export async function read(query: Query, wanted: readonly Wanted[], isEmbedded: boolean) {
  const parts = NAMES.filter((part) => wanted.some((one) => one[part]));
  const given = wanted.map(({ key, steps, letterId, lettersAt, tombstones, newLetter }) => ({
    key: bytea(key),
    steps,
    letterId,
    consumers: lettersAt?.consumers,
    hashes: lettersAt && byteArray(lettersAt.hashes),
    tombstones: tombstones && byteArray(tombstones),
    newLetter,
  }));
  const [{ answer }] = await query<{ answer: string }>(statementFor(parts), {
    wanted: asJson(given),
  });
  const [now, startedAt, migration, rows] = JSON.parse(answer);
  refuseNewer(migration);
  return rows.map(
    (row: Row): Found => ({
      now,
      startedAt: isEmbedded ? undefined : startedAt,
      job: row.key ? toJob(row.key) : undefined,
      steps: row.steps?.map(toStep),
      letters: [...(row.letterId ?? []), ...(row.lettersAt ?? [])].map(toLetter),
      erasedAt: row.tombstones ?? undefined,
      newLetter: row.newLetter ?? undefined,
    }),
  );
}
