import type { AuditRecord } from '../../consumer/audit.js';
import type { Claim, ClaimRequest, Lease } from '../../consumer/records.js';
import { auditParameters, insertAudit } from './audit-rows.js';
import { interval, type Query } from './database.js';

const CONFLICTS = `not $ignoresConflicts::boolean
  and job.version is not distinct from $version::bigint
  and job.content_hash <> $contentHash::bytea`;

/**
 * A lease from before a server's restart could not be renewed, so its holder gets one more lease's
 * time. An embedded database restarts only with its holder.
 */
const IS_ABANDONED = `$mayTakeOver::boolean and (
  $isEmbedded::boolean or job.updated_at >= pg_postmaster_start_time()
  or now() >= pg_postmaster_start_time() + ${interval('$leaseMs')})`;

/** Its dead letter was pruned while still open. */
const LOST_ITS_LETTER = "job.state = 'dead-lettered' and job.dead_letter_id is null";

/**
 * The upsert decides, on the row's latest version. Where it declines, the last SELECT says why from
 * the statement's snapshot, which may miss a claim that another worker made a moment ago.
 */
const CLAIM = `
  with claimed as (
    insert into queue_contract.jobs as job
      (key, consumer, state, token, attempts, due_at, version, content_hash, subject_hash, identifiers)
    values ($key::bytea, $consumer::text, 'running', $token::uuid, 1, now() + ${interval('$leaseMs')},
      $version::bigint, $contentHash::bytea, $subjectHash::bytea, $identifiers::text)
    on conflict (key) do update set
      state = 'running', token = excluded.token, attempts = job.attempts + 1,
      due_at = excluded.due_at, updated_at = now(), dead_letter_id = null,
      version = excluded.version, content_hash = excluded.content_hash,
      opened_at = case when ${LOST_ITS_LETTER} then now() else job.opened_at end,
      reason = case when job.state = 'running' then 'LEASE_EXPIRED' end
    where job.due_at <= now() and not (${CONFLICTS})
      and (job.state = 'waiting' or job.state = 'running' and ${IS_ABANDONED} or ${LOST_ITS_LETTER})
    returning attempts, opened_at, reason
  ), audited as (${insertAudit('claimed', { attempt: 'attempts', reason: 'reason' })})
  select 'claimed' as found, attempts, reason, null as dead_letter_id, null::bytea as result,
    date_part('epoch', now() - opened_at) * 1000 as ms
  from claimed
  union all
  select case when ${CONFLICTS} then 'conflict' when ${LOST_ITS_LETTER} then 'running' else state end,
    attempts, reason, dead_letter_id::text, result, date_part('epoch', due_at - now()) * 1000
  from queue_contract.jobs job
  where key = $key::bytea and not exists (select from claimed)`;

interface ClaimRow {
  found: Claim['found'];
  attempts: number;
  reason: string | null;
  dead_letter_id: string;
  result: Uint8Array | null;
  ms: number;
}

export async function claim(
  query: Query,
  isEmbedded: boolean,
  { token, leaseMs }: Lease,
  request: ClaimRequest,
  audit: AuditRecord,
): Promise<Claim> {
  const identifiers = JSON.stringify(audit.identifiers);
  const parameters = Object.assign(auditParameters(audit), request, {
    token,
    leaseMs,
    identifiers,
    isEmbedded,
  });
  const [row] = await query<ClaimRow>(CLAIM, parameters);
  if (!row) return { found: 'running', dueInMs: leaseMs };
  const { found, reason } = row;
  switch (found) {
    case 'claimed':
      return { found, attempt: row.attempts, ageMs: Number(row.ms), reason: reason ?? undefined };
    case 'running':
    case 'waiting':
      return { found, dueInMs: Math.ceil(row.ms) };
    case 'completed':
    case 'erased':
      return { found, result: row.result };
    case 'dead-lettered':
      return { found, reason: reason as string, deadLetterId: row.dead_letter_id };
    default:
      return { found };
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
  where key = $key and token = $token
  returning true`;

export async function renew(query: Query, lease: Lease): Promise<boolean> {
  return (await query(RENEW, lease)).length > 0;
}
