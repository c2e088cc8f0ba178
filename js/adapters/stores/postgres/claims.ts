// Taking a job, and keeping it.
import type { ClaimCommand, Lease } from '../../../store/commands.js';
import type { Claim } from '../../../store/records.js';
import { insertAudit, parametersOf } from './audit.js';
import type { Query } from './database.js';
import { base64, fromBase64, hasSubject, interval, milliseconds, withoutNul } from './sql.js';

/**
 * A condition that is always true, and limits the statement's waits for a lock. A worker that went
 * silent before its COMMIT holds its job's row, and those who wait for it would fill their pools.
 */
export const WAITS_BRIEFLY = "set_config('lock_timeout', '500ms', true) <> ''";

const HASHES = '$contentHash::bytea, coalesce($comparableHash::bytea, $contentHash::bytea)';

/** Null where the job has no content on record. */
const HAS_SAME_CONTENT = `(job.content_hash in (${HASHES})
  or coalesce(job.comparable_hash in (${HASHES}), false))`;

/**
 * An unfinished job with the same content may be one whose contract has just been renamed. That is
 * not risked once it has steps, which another contract's job would take for its own.
 */
const IS_OTHER_CONTRACTS = `(job.contract <> $contract::text
  and not (job.state in ('running', 'waiting') and ${HAS_SAME_CONTENT}
    and not exists (select from queue_contract.steps where job_key = job.key)))`;

const CONFLICTS = `(job.state <> 'erased' and (${IS_OTHER_CONTRACTS}
  or not $ignoresConflicts::boolean and job.version is not distinct from $version::bigint
    and not ${HAS_SAME_CONTENT})) is true`;

/**
 * A lease from before a server's restart could not be renewed, so its holder gets one more lease's
 * time. An embedded database restarts only with its holder.
 */
const IS_ABANDONED = `$takesOver::boolean and (
  $isEmbedded::boolean or job.updated_at >= pg_postmaster_start_time()
  or now() >= pg_postmaster_start_time() + ${interval('$leaseMs')})`;

/** Its dead letter was pruned while still open. */
const LOST_ITS_LETTER = "job.state = 'dead-lettered' and job.dead_letter_id is null";

export const NEW_JOB_COLUMNS = `key, consumer, contract, state, token, attempts, due_at,
  version, content_hash, comparable_hash, subject_hash, identifiers`;

const INSERT_JOB = `
  insert into queue_contract.jobs (${NEW_JOB_COLUMNS})
  select $key::bytea, $consumer::text, $contract::text, 'running', $token::uuid, 1,
    now() + ${interval('$leaseMs')}, $version::bigint, $contentHash::bytea,
    $comparableHash::bytea, $subjectHash::bytea, $identifiers::text`;

const ERASED_LETTERS = `
  select from queue_contract.dead_letters where state = 'erased'
    and consumer = any ($letterConsumers::text[]) and body_hash = any ($letterHashes::bytea[])`;

/** The part of CLAIM that a new job needs. The rest costs the server time even when it does nothing. */
const CREATE = `
  with created as (${INSERT_JOB}
    where not exists (select from queue_contract.jobs where key = $key::bytea)
      and not exists (${ERASED_LETTERS})
    on conflict (key) do nothing
    returning cohort
  ), audited as (${insertAudit('created', { attempt: '1', reason: 'null' })})
  select from created`;

/**
 * The insert and the update decide, on the row's latest version, and neither waits for a job in
 * other hands. Where both decline, the last SELECTs say why from the statement's snapshot, which
 * may miss a claim that another worker made a moment ago.
 */
const CLAIM = `
  with known as (select * from queue_contract.jobs where key = $key::bytea),
  erased as (${ERASED_LETTERS} and not exists (select from known)),
  created as (${INSERT_JOB}
    where not exists (select from known) and not exists (select from erased)
    on conflict (key) do nothing
    returning attempts, deferrals, opened_at, reason, cohort
  ), due as (
    select key from queue_contract.jobs job
    where exists (select from known) and key = $key::bytea and due_at <= now() and not ${CONFLICTS}
      and (state = 'waiting' or state = 'running' and ${IS_ABANDONED} or ${LOST_ITS_LETTER})
    for no key update skip locked
  ), taken as (
    update queue_contract.jobs job set
      state = 'running', token = $token::uuid, attempts = attempts + 1, contract = $contract::text,
      takeovers = takeovers + (state = 'running')::integer,
      due_at = now() + ${interval('$leaseMs')}, updated_at = now(), dead_letter_id = null,
      version = $version::bigint, content_hash = $contentHash::bytea,
      comparable_hash = $comparableHash::bytea,
      other_subjects = case
        when $subjectHash::bytea is null or ${hasSubject('job', '$subjectHash::bytea')}
        then other_subjects else other_subjects || $subjectHash::bytea end,
      opened_at = case when ${LOST_ITS_LETTER} then now() else opened_at end,
      reason = case when state = 'running' then 'LEASE_EXPIRED' end
    where key = (select key from due)
    returning attempts, deferrals, opened_at, reason, cohort
  ), claimed as (select * from created union all select * from taken),
  audited as (${insertAudit('claimed', { attempt: 'attempts', reason: 'reason' })})
  select 'claimed' as found, attempts, deferrals as count, reason, null as detail,
    ${milliseconds('now() - opened_at')} as ms
  from claimed
  union all
  select case when ${CONFLICTS} then 'conflict' when ${LOST_ITS_LETTER} then 'running' else state end,
    attempts, takeovers, reason,
    case when ${CONFLICTS} then nullif(contract, $contract::text)
      when state = 'dead-lettered' then dead_letter_id::text else ${base64('result')} end,
    ${milliseconds('due_at - now()')}
  from known job where not exists (select from claimed)
  union all
  select 'erased', 0, 0, null, null, 0 from erased`;

export interface ClaimRow {
  found: Claim['found'];
  attempts: number;
  count: number;
  reason: string | null;
  detail: string | null;
  ms: number;
}

export function claimParameters(command: ClaimCommand) {
  const { message, contentHash, comparableHash, ignoresConflicts, takesOver, letters } = command;
  const isSame = comparableHash === contentHash || comparableHash.equals(contentHash);
  return Object.assign(parametersOf(command), {
    contract: withoutNul(command.contract),
    contentHash,
    // Null stands for the content's own hash, here as in the table.
    comparableHash: isSame ? undefined : comparableHash,
    ignoresConflicts,
    takesOver,
    letterConsumers: letters.consumers,
    letterHashes: letters.hashes,
    identifiers: JSON.stringify(message.identifiers),
  });
}

export const FIRST_ATTEMPT: Claim = {
  found: 'claimed',
  attempt: 1,
  deferrals: 0,
  ageMs: 0,
  reason: undefined,
};

/** Undefined unless the job is new. */
export async function createJob(query: Query, command: ClaimCommand): Promise<Claim | undefined> {
  return (await query(CREATE, claimParameters(command))).length > 0 ? FIRST_ATTEMPT : undefined;
}

export async function claim(
  query: Query,
  isEmbedded: boolean,
  command: ClaimCommand,
): Promise<Claim> {
  const [row] = await query<ClaimRow>(
    CLAIM,
    Object.assign(claimParameters(command), { isEmbedded }),
  );
  // Another worker created the job at this very moment.
  if (!row) return { found: 'running', dueInMs: command.lease.leaseMs, attempts: 1, takeovers: 0 };
  return claimOf(row);
}

export function claimOf({ found, attempts, count, reason, detail, ms }: ClaimRow): Claim {
  switch (found) {
    case 'claimed':
      return {
        found,
        attempt: attempts,
        deferrals: count,
        ageMs: ms,
        reason: reason === null ? undefined : 'LEASE_EXPIRED',
      };
    case 'running':
    case 'waiting':
      return { found, dueInMs: Math.ceil(ms), attempts, takeovers: count };
    case 'completed':
    case 'erased':
      return { found, result: fromBase64(detail) };
    case 'dead-lettered':
      return { found, reason: reason as string, deadLetterId: detail as string };
    default:
      return { found, otherContract: detail ?? undefined };
  }
}

const ENDED = `
  select from queue_contract.jobs where key = $key and state not in ('running', 'waiting')`;

export async function hasEnded(query: Query, key: Buffer): Promise<boolean> {
  return (await query(ENDED, { key })).length > 0;
}

/** A renewal that arrives after the attempt has ended must not undo its backoff. */
const RENEW = `
  update queue_contract.jobs set
    due_at = case when state = 'running' then now() + ${interval('$leaseMs')} else due_at end,
    updated_at = case when state = 'running' then now() else updated_at end
  where key = $key and token = $token and ${WAITS_BRIEFLY}
  returning true`;

export async function renew(query: Query, lease: Lease): Promise<boolean> {
  return (await query(RENEW, lease)).length > 0;
}
