import type { StoredGroup } from '../../../store/cause.js';
import type { DeadLetter, DeadLetterRecords, Page } from '../../../store/dead-letters.js';
import { correct } from './correct.js';
import type { Database } from './database.js';
import { letterEvents } from './history.js';
import { insertOperatorAudit } from './operator-audit.js';
import { ERROR, selecting, UNCERTAIN_STEPS } from './selection.js';
import { base64, milliseconds } from './sql.js';
import { IS_UNCERTAIN } from './steps.js';

const COLUMNS = `
  letter.id::text, consumer, type, reason, state, encode(job_key, 'hex') as job_key, identifiers,
  message_id, version::float8, bytes::float8, deliveries::float8, diagnosis,
  ${milliseconds('created_at')} as created_at, ${milliseconds('last_seen_at')} as last_seen_at,
  to_json(array(select step.name ${UNCERTAIN_STEPS} order by step.started_at, step.name))::text
    as uncertain_steps,
  corrected_body is not null as is_corrected`;

const CONTENT_COLUMNS = `
  ${base64('body')} as body, ${base64('corrected_body')} as corrected_body, error_message, stack, resend`;

interface LetterRow
  extends Pick<DeadLetter, 'id' | 'consumer' | 'reason' | 'state' | 'bytes' | 'deliveries'> {
  type: string | null;
  job_key: string | null;
  identifiers: string | null;
  message_id: string | null;
  version: number | null;
  created_at: number;
  last_seen_at: number;
  diagnosis: string;
  uncertain_steps: string;
  is_corrected: boolean;
  body?: string | null;
  corrected_body?: string | null;
  error_message?: string | null;
  stack?: string | null;
  resend?: string | null;
}

interface GroupRow
  extends Pick<
    StoredGroup,
    'consumer' | 'reason' | 'path' | 'version' | 'type' | 'count' | 'lastId'
  > {
  error: string | null;
  oldestAt: number;
  newestAt: number;
}

const summary = (where: string) => `
  select consumer, reason, path, version::float8, type, ${ERROR} as error,
    count(*)::integer as count, max(id)::text as "lastId",
    ${milliseconds('min(created_at)')} as "oldestAt", ${milliseconds('max(created_at)')} as "newestAt"
  from queue_contract.dead_letters letter where state = 'open' and ${where}
  group by consumer, reason, path, letter.version, type, error`;

const list = (where: string, { isNewestFirst }: Page) => `
  select ${COLUMNS} from queue_contract.dead_letters letter
  where $state::text in (state, 'any') and ${where}
    and ($after::text is null or letter.id ${isNewestFirst ? '<' : '>'} $after::text::bigint)
  order by letter.id ${isNewestFirst ? 'desc' : ''} limit $limit`;

const show = (withBody: boolean) => `
  select ${COLUMNS} ${withBody ? `, ${CONTENT_COLUMNS}` : ''}
  from queue_contract.dead_letters letter where letter.id = $id::text::bigint`;

const discard = (where: string) => `
  with discarded as (
    update queue_contract.dead_letters letter set
      state = 'discarded', body = null, corrected_body = null, error_message = null, stack = null,
      resend = null
    where state = 'open' and ${where}
    returning id, consumer, reason, job_key
  ), closed as (
    update queue_contract.jobs set state = 'dead-lettered', reason = discarded.reason
    from discarded where key = job_key and dead_letter_id = discarded.id and state = 'waiting'
  ), audited as (${insertOperatorAudit('discarded', 'discarded')})
  select count(*)::integer as count from discarded`;

/** The step's name goes into the audit trail, so the lock orders this against erasure. */
const RESOLVE = `
  with job as (
    select job.consumer, job.key, letter.id from queue_contract.dead_letters letter
    join queue_contract.jobs job on job.key = letter.job_key and job.dead_letter_id = letter.id
    where letter.id = $id::text::bigint for key share of job
  ), resolved as (
    update queue_contract.steps step set
      open_calls = '{}', finished_at = case when $isSent::boolean then now() end, result = $result
    from job where step.job_key = job.key and step.name = $step and ${IS_UNCERTAIN}
    returning job.consumer, step.job_key, job.id
  ), audited as (${insertOperatorAudit('resolved', 'resolved', '$detail::text')})
  select from resolved`;

const REOPEN = `
  with ready as (
    select id, job_key, deliveries, coalesce(corrected_body, body) as body, resend
    from queue_contract.dead_letters letter
    where id = $id::text::bigint and state = 'open' and not exists (select ${UNCERTAIN_STEPS})
  ), reopened as (
    update queue_contract.jobs set
      state = 'waiting', token = null, attempts = 0, deferrals = 0, reason = null,
      opened_at = now(), due_at = now(), updated_at = now()
    from ready where key = job_key and dead_letter_id = ready.id and state in ('dead-lettered', 'waiting')
  )
  select deliveries::float8, ${base64('body')} as body, resend from ready`;

const MARK_REDRIVEN = `
  with marked as (
    update queue_contract.dead_letters set state = 'redriven'
    where id = $id::text::bigint and state = 'open' and deliveries = $deliveries::float8
  ) ${insertOperatorAudit('redriven', 'queue_contract.dead_letters where id = $id::text::bigint')}`;

export function deadLetterRecords(database: Database): DeadLetterRecords {
  const { query, maintenance } = database;
  return {
    async summary(selection) {
      const { where, parameters } = selecting(selection);
      return (await maintenance<GroupRow>(summary(where), parameters)).map(toGroup);
    },
    async list(selection, page) {
      const { where, parameters } = selecting(selection);
      const rows = await maintenance<LetterRow>(list(where, page), { ...parameters, ...page });
      return rows.map(toDeadLetter);
    },
    async show(id, withBody) {
      const [row] = await query<LetterRow>(show(withBody), { id });
      return row && toDeadLetter(row);
    },
    events: letterEvents.bind(null, query),
    async discard(selection, actor) {
      const { where, parameters } = selecting(selection);
      const [row] = await maintenance<{ count: number }>(discard(where), { ...parameters, actor });
      return row.count;
    },
    async resolve(command) {
      const { step, as } = command;
      const detail = JSON.stringify({ step, resolvedAs: as });
      return (await query(RESOLVE, { ...command, isSent: as === 'sent', detail })).length > 0;
    },
    correct: correct.bind(null, database),
    async reopen(id) {
      const [row] = await query<{ deliveries: number; body: string; resend: string | null }>(
        REOPEN,
        { id },
      );
      if (!row) return undefined;
      const resend = JSON.parse(row.resend ?? '{}');
      return { deliveries: row.deliveries, body: Buffer.from(row.body, 'base64'), resend };
    },
    async markRedriven(id, deliveries, actor) {
      await query(MARK_REDRIVEN, { id, deliveries, actor });
    },
  };
}

function toGroup({ error: start, oldestAt, newestAt, ...rest }: GroupRow): StoredGroup {
  const error = start === null ? {} : JSON.parse(`${start}}}`).error;
  return {
    ...rest,
    errorName: error.name ?? null,
    errorCode: error.code ?? null,
    httpStatus: error.httpStatus ?? null,
    oldestAt: new Date(oldestAt),
    newestAt: new Date(newestAt),
  };
}

function toDeadLetter(row: LetterRow): DeadLetter {
  const { id, consumer, type, reason, state, bytes, deliveries } = row;
  const { error, issues = [], hint } = JSON.parse(row.diagnosis);
  return {
    id,
    consumer,
    ...(type !== null && { type }),
    reason,
    state,
    jobKey: row.job_key ?? undefined,
    identifiers: JSON.parse(row.identifiers ?? '{}'),
    messageId: row.message_id ?? undefined,
    version: row.version ?? undefined,
    bytes,
    deliveries,
    createdAt: new Date(row.created_at),
    lastSeenAt: new Date(row.last_seen_at),
    error,
    issues,
    hint,
    uncertainSteps: JSON.parse(row.uncertain_steps),
    ...(row.is_corrected && { isCorrected: true }),
    ...(typeof row.body === 'string' && { body: Buffer.from(row.body, 'base64') }),
    ...(row.corrected_body && { correctedBody: Buffer.from(row.corrected_body, 'base64') }),
    ...(row.error_message && { errorMessage: row.error_message }),
    ...(row.stack && { stack: row.stack }),
    ...(row.resend && { resend: JSON.parse(row.resend) }),
  };
}
