"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.batchedWrites = batchedWrites;
const audit_js_1 = require("./audit.js");
const batch_rows_js_1 = require("./batch-rows.js");
const batches_js_1 = require("./batches.js");
const settlements_js_1 = require("./settlements.js");
const sql_js_1 = require("./sql.js");
const steps_js_1 = require("./steps.js");
const IS_HELD = "token = given.token and state = 'running'";
const AUDIT_ENTRY = { event: 'text', attempt: 'integer', reason: 'text', detail: 'text' };
const insertAudit = (source) => (0, audit_js_1.insertAuditOfRows)(source, Object.keys(AUDIT_ENTRY).join());
const COMPLETION = { ...batch_rows_js_1.LEASE, bytes: 'bigint', messageId: 'text', result: 'bytea' };
/** SETTLE for the usual ending. Each parameter costs time, and the job's row knows most of them. */
const COMPLETE = `
  with held as materialized (${(0, batch_rows_js_1.lockJobs)(COMPLETION, IS_HELD, 'no key update')}), done as (
    update queue_contract.jobs job set
      state = 'completed', result = held.result, reason = null, updated_at = now(), due_at = now()
    from held where job.ctid = place
    returning n, job.key, cohort, consumer, version, attempts, bytes, messageId
  ), audited as (${(0, audit_js_1.insertAuditOfRows)('done', "'completed', attempts, null, null")})
  ${(0, batch_rows_js_1.selectDone)('done')}`;
const SETTLEMENT = {
    ...batch_rows_js_1.LEASE,
    ...batch_rows_js_1.MESSAGE,
    ...AUDIT_ENTRY,
    state: 'text',
    result: 'bytea',
    refund: 'integer',
    delayMs: 'float8',
};
const SETTLE = `
  with held as materialized (${(0, batch_rows_js_1.lockJobs)(SETTLEMENT, IS_HELD, 'no key update')}), done as (
    update queue_contract.jobs job set
      state = held.state, result = held.result, reason = held.reason,
      attempts = attempts - refund, deferrals = deferrals + refund,
      updated_at = now(), due_at = now() + ${(0, sql_js_1.interval)('delayMs')}
    from held where job.ctid = place
    returning held.*, cohort
  ), audited as (${insertAudit('done')})
  ${(0, batch_rows_js_1.selectDone)('done')}`;
const NOTE = { key: 'bytea', subjectHash: 'bytea', ...batch_rows_js_1.MESSAGE, ...AUDIT_ENTRY };
/** Then the record names no dead letter, and its message id is where erasure will look. */
const IS_PLAIN = `state in ('running', 'waiting', 'completed')
  and subject_hash is not distinct from given.subjectHash`;
const ADD_NOTES = `
  with noted as materialized (${(0, batch_rows_js_1.lockJobs)(NOTE, IS_PLAIN, 'key share')}),
  audited as (${insertAudit('(select *, 0 as cohort from noted) notes')})
  ${(0, batch_rows_js_1.selectDone)('noted')}`;
const BEGINNING = { ...batch_rows_js_1.LEASE, step: 'text', id: 'uuid' };
const BEGIN_STEPS = `
  with held as materialized (${(0, batch_rows_js_1.lockJobs)(BEGINNING, IS_HELD, 'share')}), begun as (
    insert into queue_contract.steps (job_key, name, open_calls)
    select key, step, array[id] from held
    on conflict (job_key, name) do nothing
    returning job_key, name, open_calls[1]
  )
  ${(0, batch_rows_js_1.selectDone)('held')} where (key, step, id) in (select * from begun)`;
const FINISH = { key: 'bytea', step: 'text', result: 'bytea' };
const IS_UNFINISHED = 'job_key = given.key and name = given.step and finished_at is null';
const FINISH_STEPS = `
  with unfinished as materialized (${(0, batch_rows_js_1.lockRows)(FINISH, 'steps', IS_UNFINISHED, 'no key update')}),
  done as (
    update queue_contract.steps set finished_at = now(), open_calls = '{}', result = unfinished.result
    from unfinished where steps.ctid = place
    returning n
  )
  ${(0, batch_rows_js_1.selectDone)('done')}`;
const isLarge = (result) => result !== null && result.length > batch_rows_js_1.MOST_RESULT_BYTES;
function batchedWrites(query) {
    const sendAll = async (sql, columns, rows, answer) => (0, batch_rows_js_1.answersOf)(await query(sql, (0, batch_rows_js_1.arraysOf)(columns, rows)), answer);
    const completions = new batches_js_1.Batches({
        together: (all) => sendAll(COMPLETE, COMPLETION, all.map(settlements_js_1.settlementParameters), true),
        alone: (command) => (0, settlements_js_1.settle)(query, command),
    });
    const settlements = new batches_js_1.Batches({
        together: (commands) => sendAll(SETTLE, SETTLEMENT, commands.map(settlements_js_1.settlementParameters), true),
        alone: (command) => (0, settlements_js_1.settle)(query, command),
    });
    const notes = new batches_js_1.Batches({
        together: (commands) => sendAll(ADD_NOTES, NOTE, commands.map(audit_js_1.parametersOf), true),
        alone: (command) => (0, settlements_js_1.note)(query, command),
    });
    const beginnings = new batches_js_1.Batches({
        together: (all) => sendAll(BEGIN_STEPS, BEGINNING, all, { found: 'go' }),
        alone: (it) => (0, steps_js_1.beginStep)(query, it, it, it.retryWithinMs),
    });
    const finishes = new batches_js_1.Batches({
        together: (all) => sendAll(FINISH_STEPS, FINISH, all, true),
        alone: (it) => (0, steps_js_1.finishStep)(query, it.key, it, it.result),
    });
    return {
        complete(command) {
            if (isLarge(command.result))
                return (0, settlements_js_1.settle)(query, command);
            return command.error ? settlements.send(command) : completions.send(command);
        },
        retry: (command) => settlements.send(command),
        defer: (command) => settlements.send(command),
        note: async (command) => void (await notes.send(command)),
        beginStep: ({ key, token, leaseMs }, { step, id }, retryWithinMs) => beginnings.send({ key, token, leaseMs, step, id, retryWithinMs }),
        async finishStep(key, call, result) {
            if (isLarge(result))
                await (0, steps_js_1.finishStep)(query, key, call, result);
            else
                await finishes.send({ key, step: call.step, id: call.id, result });
        },
    };
}
