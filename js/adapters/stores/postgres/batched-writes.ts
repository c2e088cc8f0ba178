// The writes that follow a claim, for many jobs in one statement. Each statement does only the plain
// case, and passes over a row that is locked. What it leaves goes alone, to the statement in
// settlements.ts or steps.ts that knows every case.
import type { CompleteCommand, Lease, NoteCommand } from '../../../store/commands.js';
import type { JobRecords, StepCall, StepDecision } from '../../../store/records.js';
import type { StoredResult } from '../../../store/results.js';
import { insertAuditOfRows, parametersOf } from './audit.js';
import {
  answersOf,
  arraysOf,
  type Columns,
  type Done,
  LEASE,
  lockJobs,
  lockRows,
  MESSAGE,
  MOST_RESULT_BYTES,
  selectDone,
} from './batch-rows.js';
import { Batches } from './batches.js';
import type { Query } from './database.js';
import { note, type Settlement, settle, settlementParameters } from './settlements.js';
import { interval } from './sql.js';
import { beginStep, finishStep } from './steps.js';

const IS_HELD = "token = given.token and state = 'running'";
const AUDIT_ENTRY = { event: 'text', attempt: 'integer', reason: 'text', detail: 'text' } as const;
const insertAudit = (source: string) => insertAuditOfRows(source, Object.keys(AUDIT_ENTRY).join());

const COMPLETION = { ...LEASE, bytes: 'bigint', messageId: 'text', result: 'bytea' } as const;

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
} as const;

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

const NOTE = { key: 'bytea', subjectHash: 'bytea', ...MESSAGE, ...AUDIT_ENTRY } as const;

/** Then the record names no dead letter, and its message id is where erasure will look. */
const IS_PLAIN = `state in ('running', 'waiting', 'completed')
  and subject_hash is not distinct from given.subjectHash`;

const ADD_NOTES = `
  with noted as materialized (${lockJobs(NOTE, IS_PLAIN, 'key share')}),
  audited as (${insertAudit('(select *, 0 as cohort from noted) notes')})
  ${selectDone('noted')}`;

interface Beginning extends Lease, StepCall {
  readonly retryWithinMs: number;
}

const BEGINNING = { ...LEASE, step: 'text', id: 'uuid' } as const;

const BEGIN_STEPS = `
  with held as materialized (${lockJobs(BEGINNING, IS_HELD, 'share')}), begun as (
    insert into queue_contract.steps (job_key, name, open_calls)
    select key, step, array[id] from held
    on conflict (job_key, name) do nothing
    returning job_key, name, open_calls[1]
  )
  ${selectDone('held')} where (key, step, id) in (select * from begun)`;

interface Finish extends StepCall {
  readonly key: Buffer;
  readonly result: StoredResult;
}

const FINISH = { key: 'bytea', step: 'text', result: 'bytea' } as const;

const IS_UNFINISHED = 'job_key = given.key and name = given.step and finished_at is null';

const FINISH_STEPS = `
  with unfinished as materialized (${lockRows(FINISH, 'steps', IS_UNFINISHED, 'no key update')}),
  done as (
    update queue_contract.steps set finished_at = now(), open_calls = '{}', result = unfinished.result
    from unfinished where steps.ctid = place
    returning n
  )
  ${selectDone('done')}`;

const isLarge = (result: StoredResult) => result !== null && result.length > MOST_RESULT_BYTES;

type BatchedWrites = 'complete' | 'retry' | 'defer' | 'note' | 'beginStep' | 'finishStep';

export function batchedWrites(query: Query): Pick<JobRecords, BatchedWrites> {
  const sendAll = async <Answer>(sql: string, columns: Columns, rows: object[], answer: Answer) =>
    answersOf(await query<Done>(sql, arraysOf(columns, rows)), answer);

  const completions = new Batches<CompleteCommand, boolean>({
    together: (all) => sendAll(COMPLETE, COMPLETION, all.map(settlementParameters), true),
    alone: (command) => settle(query, command),
  });
  const settlements = new Batches<Settlement, boolean>({
    together: (commands) => sendAll(SETTLE, SETTLEMENT, commands.map(settlementParameters), true),
    alone: (command) => settle(query, command),
  });
  const notes = new Batches<NoteCommand, unknown>({
    together: (commands) => sendAll(ADD_NOTES, NOTE, commands.map(parametersOf), true),
    alone: (command) => note(query, command),
  });
  const beginnings = new Batches<Beginning, StepDecision>({
    together: (all) => sendAll(BEGIN_STEPS, BEGINNING, all, { found: 'go' } as const),
    alone: (it) => beginStep(query, it, it, it.retryWithinMs),
  });
  const finishes = new Batches<Finish, unknown>({
    together: (all) => sendAll(FINISH_STEPS, FINISH, all, true),
    alone: (it) => finishStep(query, it.key, it, it.result),
  });
  return {
    complete(command) {
      if (isLarge(command.result)) return settle(query, command);
      return command.error ? settlements.send(command) : completions.send(command);
    },
    retry: (command) => settlements.send(command),
    defer: (command) => settlements.send(command),
    note: async (command) => void (await notes.send(command)),
    beginStep: ({ key, token, leaseMs }, { step, id }, retryWithinMs) =>
      beginnings.send({ key, token, leaseMs, step, id, retryWithinMs }),
    async finishStep(key, call, result) {
      if (isLarge(result)) await finishStep(query, key, call, result);
      else await finishes.send({ key, step: call.step, id: call.id, result });
    },
  };
}
