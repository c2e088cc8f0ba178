"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.read = read;
const migrations_js_1 = require("./migrations.js");
const rows_js_1 = require("./rows.js");
const sql_js_1 = require("./sql.js");
const GIVEN = `key bytea, steps boolean, "letterId" bigint, consumers text[], hashes bytea[],
  tombstones bytea[], "newLetter" boolean`;
const letters = (condition) => `(select json_agg(letter) from (
  select ${rows_js_1.LETTER_COLUMNS} from queue_contract.dead_letters where ${condition}) letter)`;
/** Each is in the statement only if some command wants it, since it costs time even when idle. */
const PARTS = {
    key: `(select to_json(job) from (
    select ${rows_js_1.JOB_COLUMNS}, ${rows_js_1.RESULT_COLUMN} from queue_contract.jobs where key = given.key) job)`,
    steps: `(select json_agg(step) from (
    select ${rows_js_1.STEP_COLUMNS} from queue_contract.steps where given.steps and job_key = given.key) step)`,
    letterId: letters('id = given."letterId"'),
    lettersAt: letters('consumer = any (given.consumers) and body_hash = any (given.hashes)'),
    tombstones: `(select ${(0, sql_js_1.epochMs)('max(created_at)')} from queue_contract.tombstones
    where hash = any (given.tombstones))`,
    newLetter: `case when given."newLetter" then json_build_object(
    'id', nextval('queue_contract.dead_letters_id_seq')::text,
    'createdAt', ${(0, sql_js_1.epochMs)('clock_timestamp()')}) end`,
};
const NAMES = Object.keys(PARTS);
const statements = new Map();
function statementFor(parts) {
    const name = parts.join();
    const sql = statements.get(name) ??
        `select json_build_array(
      ${(0, sql_js_1.epochMs)('statement_timestamp()')}, ${(0, sql_js_1.epochMs)('pg_postmaster_start_time()')}, ${migrations_js_1.LATEST_MIGRATION},
      (select json_agg(found) from (
        select ${parts.map((part) => `${PARTS[part]} as "${part}"`)}
        from (${(0, sql_js_1.recordsOf)('$wanted', GIVEN)}) given) found))::text as answer`;
    statements.set(name, sql);
    return sql;
}
async function read(query, wanted, isEmbedded) {
    const parts = NAMES.filter((part) => wanted.some((one) => one[part]));
    const given = wanted.map(({ key, steps, letterId, lettersAt, tombstones, newLetter }) => ({
        key: (0, sql_js_1.bytea)(key),
        steps,
        letterId,
        consumers: lettersAt?.consumers,
        hashes: lettersAt && (0, sql_js_1.byteArray)(lettersAt.hashes),
        tombstones: tombstones && (0, sql_js_1.byteArray)(tombstones),
        newLetter,
    }));
    const [{ answer }] = await query(statementFor(parts), {
        wanted: (0, sql_js_1.asJson)(given),
    });
    const [now, startedAt, migration, rows] = JSON.parse(answer);
    (0, migrations_js_1.refuseNewer)(migration);
    return rows.map((row) => ({
        now,
        startedAt: isEmbedded ? undefined : startedAt,
        job: row.key ? (0, rows_js_1.toJob)(row.key) : undefined,
        steps: row.steps?.map(rows_js_1.toStep),
        letters: [...(row.letterId ?? []), ...(row.lettersAt ?? [])].map(rows_js_1.toLetter),
        erasedAt: row.tombstones ?? undefined,
        newLetter: row.newLetter ?? undefined,
    }));
}
