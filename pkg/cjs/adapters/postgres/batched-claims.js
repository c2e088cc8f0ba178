"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.batchedClaims = batchedClaims;
const audit_js_1 = require("./audit.js");
const batch_rows_js_1 = require("./batch-rows.js");
const batches_js_1 = require("./batches.js");
const binary_array_js_1 = require("./binary-array.js");
const claims_js_1 = require("./claims.js");
const sql_js_1 = require("./sql.js");
const CLAIM = {
    ...batch_rows_js_1.LEASE,
    ...batch_rows_js_1.MESSAGE,
    leaseMs: 'float8',
    contract: 'text',
    contentHash: 'bytea',
    comparableHash: 'bytea',
    subjectHash: 'bytea',
    identifiers: 'text',
};
/**
 * An insert does wait, for another's insert of its key. Workers insert in one order, so that two
 * cannot wait for each other. An erased letter is rare, so one sends all of these claims alone.
 */
const CREATE_JOBS = `
  with given as (${(0, batch_rows_js_1.rowsOf)(CLAIM)}), created as (
    insert into queue_contract.jobs (${claims_js_1.NEW_JOB_COLUMNS})
    select key, consumer, contract, 'running', token, 1, now() + ${(0, sql_js_1.interval)('leaseMs')},
      version, contentHash, comparableHash, subjectHash, identifiers
    from given
    where (select true from queue_contract.jobs where key = given.key) is null
      and not exists (
        select from queue_contract.dead_letters
        where state = 'erased' and consumer = any ((select $letterConsumers::text[])::text[])
          and body_hash = any ((select $letterHashes::bytea[])::bytea[]))
      and (select ${claims_js_1.WAITS_BRIEFLY})
    order by key, n
    on conflict (key) do nothing
    returning token, cohort
  ), done as (
    select n, key, consumer, version, bytes, messageId, (select cohort from created limit 1)
    from given where token in (select token from created)
  ), audited as (${(0, audit_js_1.insertAuditOfRows)('done', "'claimed', 1, null, null")})
  ${(0, batch_rows_js_1.selectDone)('done')}`;
async function createJobs(query, commands) {
    const consumers = new Set();
    const hashes = [];
    for (const { letters } of commands) {
        for (const consumer of letters.consumers)
            consumers.add(consumer);
        hashes.push(...letters.hashes);
    }
    const parameters = (0, batch_rows_js_1.arraysOf)(CLAIM, commands.map(claims_js_1.claimParameters));
    parameters.letterConsumers = new binary_array_js_1.BinaryArray('text', [...consumers]);
    parameters.letterHashes = new binary_array_js_1.BinaryArray('bytea', hashes);
    return (0, batch_rows_js_1.answersOf)(await query(CREATE_JOBS, parameters), claims_js_1.FIRST_ATTEMPT);
}
/** Then there is no conflict to judge, and nothing about the message to put on record. */
const IS_EXACT_COPY = `(contract, version, content_hash, comparable_hash, subject_hash)
  is not distinct from
  (given.contract, given.version, given.contentHash, given.comparableHash, given.subjectHash)`;
const IS_DUE = `state = 'waiting' and due_at <= now() and ${IS_EXACT_COPY}`;
const CLAIM_KNOWN_JOBS = `
  with due as materialized (${(0, batch_rows_js_1.lockJobs)(CLAIM, IS_DUE, 'no key update')}), taken as (
    update queue_contract.jobs job set
      state = 'running', token = due.token, attempts = attempts + 1, reason = null,
      due_at = now() + ${(0, sql_js_1.interval)('leaseMs')}, updated_at = now(), dead_letter_id = null
    from due where job.ctid = place
    returning due.*, attempts, deferrals, opened_at, cohort
  ), audited as (${(0, audit_js_1.insertAuditOfRows)('taken', "'claimed', attempts, null, null")})
  select n, 'claimed' as found, attempts, deferrals as count, null as reason,
    null as detail, ${(0, sql_js_1.milliseconds)('now() - opened_at')} as ms
  from taken
  union all
  select n, 'completed', 0, 0, null, ${(0, sql_js_1.base64)('result')}, 0
  from (${(0, batch_rows_js_1.rowsOf)(CLAIM)}) given, lateral (
    select result from queue_contract.jobs
    where key = given.key and state = 'completed' and ${IS_EXACT_COPY}
      and coalesce(length(result), 0) <= ${batch_rows_js_1.MOST_RESULT_BYTES}
    limit 1) job`;
async function claimKnownJobs(query, commands) {
    const parameters = (0, batch_rows_js_1.arraysOf)(CLAIM, commands.map(claims_js_1.claimParameters));
    const answers = [];
    for (const row of await query(CLAIM_KNOWN_JOBS, parameters)) {
        answers[row.n] = (0, claims_js_1.claimOf)(row);
    }
    return answers;
}
function batchedClaims(query, isEmbedded) {
    const known = new batches_js_1.Batches({
        together: (commands) => claimKnownJobs(query, commands),
        alone: (command) => (0, claims_js_1.claim)(query, isEmbedded, command),
    });
    /** Retries and duplicates come in runs, and trying to create each would cost it a statement. */
    let wasLastNew = true;
    async function claimLone(command) {
        const created = wasLastNew ? await (0, claims_js_1.createJob)(query, command) : undefined;
        const answer = created ?? (await (0, claims_js_1.claim)(query, isEmbedded, command));
        wasLastNew = answer.found === 'claimed' && answer.attempt === 1;
        return answer;
    }
    const all = new batches_js_1.Batches({
        together: (commands) => createJobs(query, commands),
        alone: (command, wasLeft) => (wasLeft ? known.send(command) : claimLone(command)),
    });
    return (command) => all.send(command);
}
