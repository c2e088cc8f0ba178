// The writes that end a delivery. The token stays on the row, which is how a repeat after a lost
// reply tells that the first write landed.
import type {
  CompleteCommand,
  DeadLetterCommand,
  DeferCommand,
  NoteCommand,
  RetryCommand,
} from '../../../store/commands.js';
import type { DeadLettered } from '../../../store/records.js';
import { insertAudit, parametersOf } from './audit.js';
import { WAITS_BRIEFLY } from './claims.js';
import type { Query } from './database.js';
import { hasSubject, interval, withoutNul } from './sql.js';

const IS_MINE = 'key = $key::bytea and token = $token::uuid';
export const IS_HELD = `${IS_MINE} and state = 'running'`;

const settleWhere = (setting: string) => `
  with settled as (
    update queue_contract.jobs set
      state = $state::text, result = $result::bytea, reason = $reason::text,
      attempts = attempts - $refund::integer, deferrals = deferrals + $refund::integer,
      updated_at = statement_timestamp(), due_at = statement_timestamp() + ${interval('$delayMs')}
    where ${IS_HELD} and ${setting}
    returning cohort
  ), audited as (${insertAudit('settled')})
  select from settled`;

const SETTLE = settleWhere(WAITS_BRIEFLY);
/** From here until the commit the job's row is locked, and nobody can take the job over. */
const SETTLE_IN_TRANSACTION = settleWhere(
  "set_config('idle_in_transaction_session_timeout', $idleMs::text, true) <> ''",
);

const HAS_LANDED = `select from queue_contract.jobs where ${IS_MINE} and state = $state::text`;

export type Settlement = CompleteCommand | RetryCommand | DeferCommand;

export function settlementParameters(command: Settlement) {
  const change =
    command.type === 'complete'
      ? { state: 'completed', result: command.result, refund: 0, delayMs: 0 }
      : { state: 'waiting', refund: command.type === 'defer' ? 1 : 0 };
  return Object.assign(parametersOf(command), change);
}

/** With `idleMs`, in a transaction that the server is to end if it then idles for that long. */
export async function settle(query: Query, command: Settlement, idleMs?: number): Promise<boolean> {
  const parameters = settlementParameters(command);
  const settled = await (idleMs === undefined
    ? query(SETTLE, parameters)
    : query(SETTLE_IN_TRANSACTION, { ...parameters, idleMs: String(idleMs) }));
  return settled.length > 0 || (await query(HAS_LANDED, parameters)).length > 0;
}

const IS_SAME_LETTER = `consumer = $consumer::text and body_hash = $letterHash::bytea
  and reason = $reason::text`;

/** The columns of a dead letter that erasure clears. */
export const PERSONAL_COLUMNS = {
  subject_hash: '$subjectHash::bytea',
  other_subjects: '$otherSubjects::bytea[]',
  identifiers: '$identifiers::text',
  message_id: '$messageId::text',
  type: '$type::text',
  resend: '$resend::text',
  error_message: '$errorMessage::text',
  stack: '$stack::text',
  body: '$body::bytea',
  corrected_body: 'null::bytea',
};

const PERSONAL_NAMES = Object.keys(PERSONAL_COLUMNS);
const PERSONAL_VALUES = Object.values(PERSONAL_COLUMNS).map(
  (value) => `case when not is_erased then ${value} end`,
);

/** `source` has one row or none, with a column `is_erased`. */
const insertLetter = (source: string) => `
  insert into queue_contract.dead_letters as letter
    (consumer, body_hash, reason, job_key, version, bytes, path, diagnosis, state, ${PERSONAL_NAMES})
  select $consumer::text, $letterHash::bytea, $reason::text, $key::bytea, $version::bigint,
    $bytes::bigint, $path::text, $diagnosis::text,
    case when is_erased then 'erased' else 'open' end, ${PERSONAL_VALUES}
  from ${source}
  on conflict (consumer, body_hash, reason) do update set
    deliveries = letter.deliveries + 1, last_seen_at = now(),
    path = excluded.path, diagnosis = excluded.diagnosis`;

/** Always true. Without it, the table's trigger takes an unchanged stack for one left by 0.1.0's write. */
const WRITES_STACK = "set_config('dead_letter.writes_stack', 'on', true) <> ''";

/** A job that ran and failed again is news, whatever an operator did with its earlier letter. */
const DEAD_LETTER_JOB = `
  with held as (
    select false as is_erased from queue_contract.jobs
    where ${IS_HELD} and ${WAITS_BRIEFLY} and ${WRITES_STACK} for no key update
  ), stored as (
    ${insertLetter('held')}, state = 'open', job_key = excluded.job_key,
      ${PERSONAL_NAMES.map((name) => `${name} = excluded.${name}`)}
    returning id
  ), ended as (
    update queue_contract.jobs set
      state = 'dead-lettered', reason = $reason::text, dead_letter_id = stored.id,
      attempts = attempts - ($attempt::integer is null)::integer, due_at = now(), updated_at = now()
    from stored where key = $key::bytea
  ), audited as (${insertAudit('stored', { cohort: '0', deadLetterId: 'id' })})
  select id::text, true as "isNew" from stored
  union all
  select dead_letter_id::text, true from queue_contract.jobs
  where ${IS_MINE} and state = 'dead-lettered'`;

/** The lock orders a write against erasure and pruning, which lock `for update`, and nothing else. */
const JOB_AS_IT_STANDS = 'select * from queue_contract.jobs where key = $key::bytea for key share';

/** The same message reopens a letter that was redriven. A discarded or erased one stays so. */
const DEAD_LETTER_MESSAGE = `
  with job as (${JOB_AS_IT_STANDS}),
  erasure as (
    select exists (select from job where state = 'erased') or exists (
      select from queue_contract.dead_letters
      where consumer = any ($letterConsumers::text[]) and body_hash = any ($letterHashes::bytea[])
        and state = 'erased'
    ) as is_erased
  ), stored as (
    ${insertLetter('erasure')},
      state = case when letter.state = 'redriven' then 'open' else letter.state end,
      resend = case when letter.corrected_body is not null then letter.resend
        when letter.body is not null then excluded.resend end
    returning id, state, deliveries
  ), audited as (${insertAudit('stored', {
    cohort: '0',
    deadLetterId: 'id',
    messageId: "case when state <> 'erased' then $messageId::text end",
  })})
  select id::text, state = 'open' and deliveries = 1 or exists (
    select from queue_contract.dead_letters where ${IS_SAME_LETTER} and state = 'redriven'
  ) as "isNew"
  from stored`;

export async function deadLetter(
  query: Query,
  command: DeadLetterCommand,
): Promise<DeadLettered | undefined> {
  const { message, lease, error, letter, letters } = command;
  const { issues, hint } = letter;
  const [, ...otherSubjects] = message.subjectHashes;
  const [stored] = await query<DeadLettered>(lease ? DEAD_LETTER_JOB : DEAD_LETTER_MESSAGE, {
    ...parametersOf(command),
    letterHash: letters.hashes[0],
    letterConsumers: letters.consumers,
    letterHashes: letters.hashes,
    body: letter.body,
    otherSubjects: otherSubjects.length > 0 ? otherSubjects : undefined,
    identifiers: JSON.stringify(message.identifiers),
    type: withoutNul(letter.jobType),
    resend: JSON.stringify(letter.resend),
    path: withoutNul(issues?.[0]?.path),
    diagnosis: JSON.stringify({ error, issues, hint }),
    errorMessage: withoutNul(letter.errorMessage),
    stack: withoutNul(letter.stack),
  });
  return stored;
}

/** A broker's message id may be made from the subject's, so it is kept only where erasure looks. */
const NOTE = `
  with job as (${JOB_AS_IT_STANDS})
  ${insertAudit('job', {
    deadLetterId: "case when state = 'dead-lettered' then dead_letter_id end",
    messageId: `case when state <> 'erased'
      and ($subjectHash::bytea is null or ${hasSubject('job', '$subjectHash::bytea')})
      then $messageId::text end`,
  })}`;

export async function note(query: Query, command: NoteCommand): Promise<void> {
  await query(NOTE, parametersOf(command));
}
