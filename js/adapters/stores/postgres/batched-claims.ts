// Claims that are in flight together. One statement creates the new jobs, and a second takes the
// retries that are due and answers the duplicates. Whatever else there is goes alone, to claims.ts.
import type { ClaimCommand } from '../../../store/commands.js';
import type { Claim, JobRecords } from '../../../store/records.js';
import { insertAuditOfRows } from './audit.js';
import {
  answersOf,
  arraysOf,
  type Done,
  LEASE,
  lockJobs,
  MESSAGE,
  MOST_RESULT_BYTES,
  rowsOf,
  selectDone,
} from './batch-rows.js';
import { Batches } from './batches.js';
import { BinaryArray } from './binary-array.js';
import {
  type ClaimRow,
  claim,
  claimOf,
  claimParameters,
  createJob,
  FIRST_ATTEMPT,
  NEW_JOB_COLUMNS,
  WAITS_BRIEFLY,
} from './claims.js';
import type { Query } from './database.js';
import { base64, interval, milliseconds } from './sql.js';

const CLAIM = {
  ...LEASE,
  ...MESSAGE,
  leaseMs: 'float8',
  contract: 'text',
  contentHash: 'bytea',
  comparableHash: 'bytea',
  subjectHash: 'bytea',
  identifiers: 'text',
} as const;

/**
 * An insert does wait, for another's insert of its key. Workers insert in one order, so that two
 * cannot wait for each other. An erased letter is rare, so one sends all of these claims alone.
 */
const CREATE_JOBS = `
  with given as (${rowsOf(CLAIM)}), created as (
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
    returning token, cohort
  ), done as (
    select n, key, consumer, version, bytes, messageId, (select cohort from created limit 1)
    from given where token in (select token from created)
  ), audited as (${insertAuditOfRows('done', "'claimed', 1, null, null")})
  ${selectDone('done')}`;

async function createJobs(query: Query, commands: ClaimCommand[]) {
  const consumers = new Set<string>();
  const hashes: Buffer[] = [];
  for (const { letters } of commands) {
    for (const consumer of letters.consumers) consumers.add(consumer);
    hashes.push(...letters.hashes);
  }
  const parameters = arraysOf(CLAIM, commands.map(claimParameters));
  parameters.letterConsumers = new BinaryArray('text', [...consumers]);
  parameters.letterHashes = new BinaryArray('bytea', hashes);
  return answersOf(await query<Done>(CREATE_JOBS, parameters), FIRST_ATTEMPT);
}

/** Then there is no conflict to judge, and nothing about the message to put on record. */
const IS_EXACT_COPY = `(contract, version, content_hash, comparable_hash, subject_hash)
  is not distinct from
  (given.contract, given.version, given.contentHash, given.comparableHash, given.subjectHash)`;

const IS_DUE = `state = 'waiting' and due_at <= now() and ${IS_EXACT_COPY}`;

const CLAIM_KNOWN_JOBS = `
  with due as materialized (${lockJobs(CLAIM, IS_DUE, 'no key update')}), taken as (
    update queue_contract.jobs job set
      state = 'running', token = due.token, attempts = attempts + 1, reason = null,
      due_at = now() + ${interval('leaseMs')}, updated_at = now(), dead_letter_id = null
    from due where job.ctid = place
    returning due.*, attempts, deferrals, opened_at, cohort
  ), audited as (${insertAuditOfRows('taken', "'claimed', attempts, null, null")})
  select n, 'claimed' as found, attempts, deferrals as count, null as reason,
    null as detail, ${milliseconds('now() - opened_at')} as ms
  from taken
  union all
  select n, 'completed', 0, 0, null, ${base64('result')}, 0
  from (${rowsOf(CLAIM)}) given, lateral (
    select result from queue_contract.jobs
    where key = given.key and state = 'completed' and ${IS_EXACT_COPY}
      and coalesce(length(result), 0) <= ${MOST_RESULT_BYTES}
    limit 1) job`;

async function claimKnownJobs(query: Query, commands: ClaimCommand[]) {
  const parameters = arraysOf(CLAIM, commands.map(claimParameters));
  const answers: Claim[] = [];
  for (const row of await query<ClaimRow & { n: number }>(CLAIM_KNOWN_JOBS, parameters)) {
    answers[row.n] = claimOf(row);
  }
  return answers;
}

export function batchedClaims(query: Query, isEmbedded: boolean): JobRecords['claim'] {
  const known = new Batches<ClaimCommand, Claim>({
    together: (commands) => claimKnownJobs(query, commands),
    alone: (command) => claim(query, isEmbedded, command),
  });

  /** Retries and duplicates come in runs, and trying to create each would cost it a statement. */
  let wasLastNew = true;
  async function claimLone(command: ClaimCommand): Promise<Claim> {
    const created = wasLastNew ? await createJob(query, command) : undefined;
    const answer = created ?? (await claim(query, isEmbedded, command));
    wasLastNew = answer.found === 'claimed' && answer.attempt === 1;
    return answer;
  }

  const all = new Batches<ClaimCommand, Claim>({
    together: (commands) => createJobs(query, commands),
    alone: (command, wasLeft) => (wasLeft ? known.send(command) : claimLone(command)),
  });
  return (command) => all.send(command);
}
