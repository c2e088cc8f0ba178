// The writes that end an attempt. The token stays on the row, which is how a repeat after a lost
// reply tells that the first write landed.
import type { AuditRecord } from '../../consumer/audit.js';
import { sha256 } from '../../consumer/keys.js';
import {
  type Completion,
  type Evidence,
  type Filed,
  type Lease,
  MAX_KEPT_BYTES,
} from '../../consumer/records.js';
import { auditParameters, insertAudit } from './audit-rows.js';
import { interval, type Query, withoutNul } from './database.js';

const IS_MINE = 'key = $key::bytea and token = $token::uuid';
export const IS_HELD = `${IS_MINE} and state = 'running'`;

const SETTLE = `
  with settled as (
    update queue_contract.jobs set
      state = $state::text, result = $result::bytea, reason = $reason::text,
      attempts = attempts - $refund::integer, updated_at = statement_timestamp(),
      due_at = statement_timestamp() + ${interval('$delayMs')}
    where ${IS_HELD}
    returning true
  ), audited as (${insertAudit('settled')})
  select exists (select from settled)
    or exists (select from queue_contract.jobs where ${IS_MINE} and state = $state::text) as held`;

async function settle(query: Query, token: string, audit: AuditRecord, change: object) {
  const parameters = Object.assign(auditParameters(audit), change, { token });
  const [{ held }] = await query<{ held: boolean }>(SETTLE, parameters);
  return held;
}

export function complete(query: Query, { token }: Lease, { result, audit }: Completion) {
  return settle(query, token, audit, { state: 'completed', result, refund: 0, delayMs: 0 });
}

export function release(query: Query, { token }: Lease, audit: AuditRecord) {
  const refund = audit.event === 'deferred' ? 1 : 0;
  return settle(query, token, audit, { state: 'waiting', refund, delayMs: audit.delayMs });
}

const IS_SAME_LETTER = `consumer = $consumer::text and body_hash = $bodyHash::bytea
  and reason = $reason::text`;

const insertLetter = (source: string) => `
  insert into queue_contract.dead_letters as letter (consumer, body_hash, reason, job_key,
    subject_hash, identifiers, message_id, version, bytes, path, diagnosis, error_message, body)
  select $consumer::text, $bodyHash::bytea, $reason::text, $key::bytea,
    $subjectHash::bytea, $identifiers::text, $messageId::text, $version::bigint, $bytes::bigint,
    $path::text, $diagnosis::text, $errorMessage::text, $body::bytea
  ${source}
  on conflict (consumer, body_hash, reason) do update set
    deliveries = letter.deliveries + 1, last_seen_at = now()`;

/** A job that ran and failed again is news, whatever an operator did with its earlier letter. */
const GIVE_UP = `
  with held as (select from queue_contract.jobs where ${IS_HELD} for update),
  filed as (
    ${insertLetter('from held')}, state = 'open', subject_hash = excluded.subject_hash,
      identifiers = excluded.identifiers, message_id = excluded.message_id,
      diagnosis = excluded.diagnosis, error_message = excluded.error_message, body = excluded.body
    returning id
  ), ended as (
    update queue_contract.jobs set
      state = 'dead-lettered', reason = $reason::text, dead_letter_id = filed.id,
      attempts = attempts - ($attempt::integer is null)::integer, due_at = now(), updated_at = now()
    from filed where key = $key::bytea
  ), audited as (${insertAudit('filed', { deadLetterId: 'id' })})
  select id::text from filed
  union all
  select dead_letter_id::text from queue_contract.jobs where ${IS_MINE} and state = 'dead-lettered'`;

export async function giveUp(
  query: Query,
  { token }: Lease,
  evidence: Evidence,
  audit: AuditRecord,
) {
  const [row] = await query<{ id: string }>(GIVE_UP, { ...letterOf(evidence, audit), token });
  return row && { id: row.id, isNew: true };
}

/** The same bytes reopen a letter that was redriven. A discarded or erased one stays so. */
const SET_ASIDE = `
  with filed as (
    ${insertLetter('')},
      state = case when letter.state = 'redriven' then 'open' else letter.state end,
      path = excluded.path, diagnosis = excluded.diagnosis
    returning id, state, deliveries
  ), audited as (${insertAudit('filed', {
    deadLetterId: 'id',
    messageId: "case when state <> 'erased' then $messageId::text end",
  })})
  select id::text, deliveries = 1 or exists (
    select from queue_contract.dead_letters where ${IS_SAME_LETTER} and state = 'redriven'
  ) as "isNew"
  from filed`;

export async function setAside(query: Query, evidence: Evidence, audit: AuditRecord) {
  const [filed] = await query<Filed>(SET_ASIDE, letterOf(evidence, audit));
  return filed;
}

function letterOf({ body, subjectHash, errorMessage, issues, hint }: Evidence, audit: AuditRecord) {
  return {
    ...auditParameters(audit),
    bodyHash: sha256(body),
    body: body.subarray(0, MAX_KEPT_BYTES),
    subjectHash,
    identifiers: JSON.stringify(audit.identifiers),
    path: withoutNul(issues?.[0]?.path),
    diagnosis: JSON.stringify({ error: audit.error, issues, hint }),
    errorMessage: withoutNul(errorMessage),
  };
}

/** A broker's message id may be made from the subject's, so an erased job gains none. */
const NOTE = insertAudit('queue_contract.jobs where key = $key::bytea', {
  deadLetterId: "case when state = 'dead-lettered' then dead_letter_id end",
  messageId: "case when state <> 'erased' then $messageId::text end",
});

export async function note(query: Query, audit: AuditRecord): Promise<void> {
  await query(NOTE, auditParameters(audit));
}
