import { insertAuditOfRows, parametersOf } from './audit.js';
import { answersOf, arraysOf, LEASE, lockJobs, lockRows, MESSAGE, MOST_RESULT_BYTES, selectDone, } from './batch-rows.js';
import { Batches } from './batches.js';
import { note, settle, settlementParameters } from './settlements.js';
import { interval } from './sql.js';
import { beginStep, finishStep } from './steps.js';
const IS_HELD = "token = given.token and state = 'running'";
const AUDIT_ENTRY = { event: 'text', attempt: 'integer', reason: 'text', detail: 'text' };
const insertAudit = (source) => insertAuditOfRows(source, Object.keys(AUDIT_ENTRY).join());
const COMPLETION = { ...LEASE, bytes: 'bigint', messageId: 'text', result: 'bytea' };
/** SETTLE for the usual ending. Each parameter costs time, and the job's row knows most of them. */
const COMPLETE = `
  with held as materialized (${lockJobs(COMPLETION, IS_HELD, 'no key update')}), done as (
    update queue_contract.jobs job set
      state = 'completed', result = held.result, reason = null, updated_at = now(), due_at = now()
    from held where job.ctid = place
    returning n, job.key, cohort, consumer, version, attempts, bytes, messageId
  ), audited as (${insertAuditOfRows('done', "'completed', attempts, null, null")})
  ${selectDone('done')}`;
const SETTLEMENT = {
    ...LEASE,
    ...MESSAGE,
    ...AUDIT_ENTRY,
    state: 'text',
    result: 'bytea',
    refund: 'integer',
    delayMs: 'float8',
};
const SETTLE = `
  with held as materialized (${lockJobs(SETTLEMENT, IS_HELD, 'no key update')}), done as (
    update queue_contract.jobs job set
      state = held.state, result = held.result, reason = held.reason,
      attempts = attempts - refund, deferrals = deferrals + refund,
      updated_at = now(), due_at = now() + ${interval('delayMs')}
    from held where job.ctid = place
    returning held.*, cohort
  ), audited as (${insertAudit('done')})
  ${selectDone('done')}`;
const NOTE = { key: 'bytea', subjectHash: 'bytea', ...MESSAGE, ...AUDIT_ENTRY };
/** Then the record names no dead letter, and its message id is where erasure will look. */
const IS_PLAIN = `state in ('running', 'waiting', 'completed')
  and subject_hash is not distinct from given.subjectHash`;
const ADD_NOTES = `
  with noted as materialized (${lockJobs(NOTE, IS_PLAIN, 'key share')}),
  audited as (${insertAudit('(select *, 0 as cohort from noted) notes')})
  ${selectDone('noted')}`;
const BEGINNING = { ...LEASE, step: 'text', id: 'uuid' };
const BEGIN_STEPS = `
  with held as materialized (${lockJobs(BEGINNING, IS_HELD, 'share')}), begun as (
    insert into queue_contract.steps (job_key, name, open_calls)
    select key, step, array[id] from held
    on conflict (job_key, name) do nothing
    returning job_key, name, open_calls[1]
  )
  ${selectDone('held')} where (key, step, id) in (select * from begun)`;
const FINISH = { key: 'bytea', step: 'text', result: 'bytea' };
const IS_UNFINISHED = 'job_key = given.key and name = given.step and finished_at is null';
const FINISH_STEPS = `
  with unfinished as materialized (${lockRows(FINISH, 'steps', IS_UNFINISHED, 'no key update')}),
  done as (
    update queue_contract.steps set finished_at = now(), open_calls = '{}', result = unfinished.result
    from unfinished where steps.ctid = place
    returning n
  )
  ${selectDone('done')}`;
const isLarge = (result) => result !== null && result.length > MOST_RESULT_BYTES;
export function batchedWrites(query) {
    const sendAll = async (sql, columns, rows, answer) => answersOf(await query(sql, arraysOf(columns, rows)), answer);
    const completions = new Batches({
        together: (all) => sendAll(COMPLETE, COMPLETION, all.map(settlementParameters), true),
        alone: (command) => settle(query, command),
    });
    const settlements = new Batches({
        together: (commands) => sendAll(SETTLE, SETTLEMENT, commands.map(settlementParameters), true),
        alone: (command) => settle(query, command),
    });
    const notes = new Batches({
        together: (commands) => sendAll(ADD_NOTES, NOTE, commands.map(parametersOf), true),
        alone: (command) => note(query, command),
    });
    const beginnings = new Batches({
        together: (all) => sendAll(BEGIN_STEPS, BEGINNING, all, { found: 'go' }),
        alone: (it) => beginStep(query, it, it, it.retryWithinMs),
    });
    const finishes = new Batches({
        together: (all) => sendAll(FINISH_STEPS, FINISH, all, true),
        alone: (it) => finishStep(query, it.key, it, it.result),
    });
    return {
        complete(command) {
            if (isLarge(command.result))
                return settle(query, command);
            return command.error ? settlements.send(command) : completions.send(command);
        },
        retry: (command) => settlements.send(command),
        defer: (command) => settlements.send(command),
        note: async (command) => void (await notes.send(command)),
        beginStep: ({ key, token, leaseMs }, { step, id }, retryWithinMs) => beginnings.send({ key, token, leaseMs, step, id, retryWithinMs }),
        async finishStep(key, call, result) {
            if (isLarge(result))
                await finishStep(query, key, call, result);
            else
                await finishes.send({ key, step: call.step, id: call.id, result });
        },
    };
}
