// The four writes of a job that goes as usual, for many jobs in one statement. Each statement does
// only the plain case, and passes over a row that is locked. What it leaves is sent alone, to the
// statement that knows every case.
//
// A plan outlives the small table that it was made for. So rows are found by a subquery for each
// key, never by a join that the planner could turn into a scan of the table.
import type { ClaimCommand, Lease } from '../../store/commands.js';
import type { Claim, JobRecords, StepCall, StepDecision } from '../../store/records.js';
import type { StoredResult } from '../../store/results.js';
import { insertAuditOfRows } from './audit.js';
import { Batches } from './batches.js';
import { BinaryArray } from './binary-array.js';
import {
  claim,
  claimParameters,
  createJob,
  FIRST_ATTEMPT,
  NEW_JOB_COLUMNS,
  WAITS_BRIEFLY,
} from './claims.js';
import type { Query } from './database.js';
import { type Settlement, settle, settlementParameters } from './settlements.js';
import { interval } from './sql.js';
import { beginStep, finishStep } from './steps.js';

/** A larger result is sent alone, so that no other job waits for it. */
const MOST_RESULT_BYTES = 8 * 1024;

/** The parameters that each write has a value of, with their types. */
type Columns = Readonly<Record<string, string>>;

/** A row for each write, numbered `n` from 1. */
function rowsOf(columns: Columns): string {
  // Told how short the arrays are, the server would plan the statement anew each time.
  const arrays = Object.entries(columns).map(([name, type]) => `(select $${name}::${type}[])`);
  return `select * from unnest(${arrays}) with ordinality as given (${Object.keys(columns)}, n)`;
}

function arraysOf(columns: Columns, rows: object[]) {
  const arrays: Record<string, unknown> = {};
  for (const [name, type] of Object.entries(columns)) {
    const items = rows.map((row) => (row as Record<string, unknown>)[name] ?? null);
    arrays[name] = type === 'bytea' || type === 'text' ? new BinaryArray(type, items as []) : items;
  }
  return arrays;
}

/** `answer` in the place of each write that the statement has done. */
function answersOf<Answer>(done: { n: number }[], answer: Answer): Answer[] {
  const answers: Answer[] = [];
  for (const { n } of done) answers[n - 1] = answer;
  return answers;
}

const LEASE = { key: 'bytea', token: 'uuid' };
const MESSAGE = { consumer: 'text', version: 'bigint', bytes: 'bigint', messageId: 'text' };

const NEW_JOB = {
  ...LEASE,
  ...MESSAGE,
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
  with given as (${rowsOf(NEW_JOB)}), created as (
    insert into queue_contract.jobs (${NEW_JOB_COLUMNS})
    select key, consumer, contract, 'running', token, 1, now() + ${interval('leaseMs')},
      version, contentHash, comparableHash, subjectHash, identifiers
    from given
    where (select true from queue_contract.jobs where key = given.key) is null
      and not exists (
        select from queue_contract.dead_letters
        where state = 'erased' and consumer = any ((select $letterConsumers::text[])::text[])
          and body_hash = any ((select $letterHashes::bytea[])::bytea[]))
      and (select ${WAITS_BRIEFLY})
    order by key, n
    on conflict (key) do nothing
    returning token
  ), done as (select * from given where token in (select token from created)),
  audited as (${insertAuditOfRows('done', "'claimed', 1, null, null")})
  select n::integer from done`;

async function createJobs(query: Query, commands: ClaimCommand[]) {
  const arrays = arraysOf(NEW_JOB, commands.map(claimParameters));
  arrays.letterConsumers = [...new Set(commands.flatMap(({ letters }) => letters.consumers))];
  arrays.letterHashes = new BinaryArray(
    'bytea',
    commands.flatMap(({ letters }) => letters.hashes),
  );
  return answersOf(await query(CREATE_JOBS, arrays), FIRST_ATTEMPT);
}

/**
 * The writes whose jobs are held under their tokens, and could be locked at once. The planner expects
 * one row from such a comparison, and so finds it again by its key.
 */
const held = (columns: Columns, lock: string) => `
  select * from (${rowsOf(columns)}) given
  where given.key = (
    select key from queue_contract.jobs
    where key = given.key and token = given.token and state = 'running'
    for ${lock} skip locked)`;

const SETTLEMENT = {
  ...LEASE,
  ...MESSAGE,
  state: 'text',
  result: 'bytea',
  refund: 'integer',
  delayMs: 'float8',
  event: 'text',
  attempt: 'integer',
  reason: 'text',
  detail: 'text',
};

const SETTLE = `
  with held as materialized (${held(SETTLEMENT, 'no key update')}), done as (
    update queue_contract.jobs job set
      state = held.state, result = held.result, reason = held.reason,
      attempts = attempts - refund, deferrals = deferrals + refund,
      updated_at = now(), due_at = now() + ${interval('delayMs')}
    from held where job.key = held.key
    returning held.*
  ), audited as (${insertAuditOfRows('done', 'event, attempt, reason, detail')})
  select n::integer from done`;

interface Beginning extends Lease, StepCall {
  readonly retryWithinMs: number;
}

const BEGINNING = { ...LEASE, step: 'text', id: 'uuid' };

const BEGIN_STEPS = `
  with held as materialized (${held(BEGINNING, 'share')}), begun as (
    insert into queue_contract.steps (job_key, name, open_calls)
    select key, step, array[id] from held
    on conflict (job_key, name) do nothing
    returning job_key, name, open_calls[1]
  )
  select n::integer from held where (key, step, id) in (select * from begun)`;

interface Finish extends StepCall {
  readonly key: Buffer;
  readonly result: StoredResult;
}

const FINISH = { key: 'bytea', step: 'text', result: 'bytea' };

const FINISH_STEPS = `
  with unfinished as materialized (
    select * from (${rowsOf(FINISH)}) given
    where given.key = (
      select job_key from queue_contract.steps
      where job_key = given.key and name = given.step and finished_at is null
      for no key update skip locked)
  )
  update queue_contract.steps set finished_at = now(), open_calls = '{}', result = unfinished.result
  from unfinished where job_key = key and name = step
  returning n::integer`;

const isLarge = (result: StoredResult) => result !== null && result.length > MOST_RESULT_BYTES;

type BatchedWrites = 'claim' | 'complete' | 'retry' | 'defer' | 'beginStep' | 'finishStep';

export function batchedWrites(query: Query, isEmbedded: boolean): Pick<JobRecords, BatchedWrites> {
  const sendAll = async <Answer>(sql: string, columns: Columns, rows: object[], answer: Answer) =>
    answersOf(await query(sql, arraysOf(columns, rows)), answer);

  const claims = new Batches<ClaimCommand, Claim>({
    together: (commands) => createJobs(query, commands),
    alone: async (command, wasLeft) =>
      (wasLeft ? undefined : await createJob(query, command)) ?? claim(query, isEmbedded, command),
  });
  const settlements = new Batches<Settlement, boolean>({
    together: (commands) => sendAll(SETTLE, SETTLEMENT, commands.map(settlementParameters), true),
    alone: (command) => settle(query, command),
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
    claim: (command) => claims.send(command),
    complete: (command) =>
      isLarge(command.result) ? settle(query, command) : settlements.send(command),
    retry: (command) => settlements.send(command),
    defer: (command) => settlements.send(command),
    beginStep: ({ key, token, leaseMs }, { step, id }, retryWithinMs) =>
      beginnings.send({ key, token, leaseMs, step, id, retryWithinMs }),
    async finishStep(key, call, result) {
      if (isLarge(result)) await finishStep(query, key, call, result);
      else await finishes.send({ key, step: call.step, id: call.id, result });
    },
  };
}
