"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.deadLetterRecords = deadLetterRecords;
const audit_js_1 = require("./audit.js");
const sql_js_1 = require("./sql.js");
const steps_js_1 = require("./steps.js");
const IS_SELECTED = `
  ($ids::text[] is null or letter.id = any ($ids::text[]::bigint[]))
  and ($consumer::text is null or letter.consumer = $consumer)
  and ($reason::text is null or letter.reason = $reason)
  and ($path::text is null or letter.path = $path)
  and ($version::bigint is null or letter.version = $version)
  and ($subjectHash::bytea is null or ${(0, sql_js_1.hasSubject)('letter', '$subjectHash::bytea')})
  and ($since::float8 is null or letter.created_at >= to_timestamp($since::float8 / 1000))
  and ($until::float8 is null or letter.created_at < to_timestamp($until::float8 / 1000))`;
const selecting = (selection) => ({ ...selection, path: (0, sql_js_1.withoutNul)(selection.path) });
/** A conflicting message has a job's key, but is not that job's letter. */
const UNCERTAIN_STEPS = `array(
  select step.name from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
  where job.key = letter.job_key and job.dead_letter_id = letter.id and ${steps_js_1.IS_UNCERTAIN}
  order by step.started_at, step.name)`;
const COLUMNS = `
  letter.id::text, consumer, type, reason, state, encode(job_key, 'hex') as job_key, identifiers,
  message_id, version::float8, bytes::float8, deliveries::float8, diagnosis,
  ${(0, sql_js_1.milliseconds)('created_at')} as created_at, ${(0, sql_js_1.milliseconds)('last_seen_at')} as last_seen_at,
  to_json(${UNCERTAIN_STEPS})::text as uncertain_steps`;
const SUMMARY = `
  select consumer, reason, path, version::float8, count(*)::integer as count,
    ${(0, sql_js_1.milliseconds)('min(created_at)')} as "oldestAt", ${(0, sql_js_1.milliseconds)('max(created_at)')} as "newestAt"
  from queue_contract.dead_letters letter where state = 'open' and ${IS_SELECTED}
  group by 1, 2, 3, 4 order by count desc, 1, 2, 3, 4`;
const LIST = `
  select ${COLUMNS} from queue_contract.dead_letters letter
  where $state::text in (state, 'any') and letter.id > $after::text::bigint and ${IS_SELECTED}
  order by letter.id limit $limit`;
const show = (withBody) => `
  select ${COLUMNS} ${withBody ? `, ${(0, sql_js_1.base64)('body')} as body, error_message` : ''}
  from queue_contract.dead_letters letter where letter.id = $id::text::bigint`;
const DISCARD = `
  with discarded as (
    update queue_contract.dead_letters letter
    set state = 'discarded', body = null, error_message = null, resend = null
    where state = 'open' and ${IS_SELECTED}
    returning id, consumer, reason, job_key
  ), closed as (
    update queue_contract.jobs set state = 'dead-lettered', reason = discarded.reason
    from discarded where key = job_key and dead_letter_id = discarded.id and state = 'waiting'
  ), audited as (${(0, audit_js_1.insertOperatorAudit)('discarded', 'discarded')})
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
    from job where step.job_key = job.key and step.name = $step and ${steps_js_1.IS_UNCERTAIN}
    returning job.consumer, step.job_key, job.id
  ), audited as (${(0, audit_js_1.insertOperatorAudit)('resolved', 'resolved', '$detail::text')})
  select from resolved`;
const EXTENT = `
  select consumer, max(id)::text as last from queue_contract.dead_letters letter
  where state = 'open' and ${IS_SELECTED} group by consumer order by max(id) desc`;
const REOPEN = `
  with ready as (
    select id, job_key, deliveries, body, resend from queue_contract.dead_letters letter
    where id = $id::text::bigint and state = 'open' and cardinality(${UNCERTAIN_STEPS}) = 0
  ), reopened as (
    update queue_contract.jobs set
      state = 'waiting', token = null, attempts = 0, deferrals = 0, reason = null,
      opened_at = now(), due_at = now(), updated_at = now()
    from ready where key = job_key and dead_letter_id = ready.id and state in ('dead-lettered', 'waiting')
  )
  select deliveries::float8, ${(0, sql_js_1.base64)('body')} as body, resend from ready`;
const MARK_REDRIVEN = `
  with marked as (
    update queue_contract.dead_letters set state = 'redriven'
    where id = $id::text::bigint and state = 'open' and deliveries = $deliveries::float8
  ) ${(0, audit_js_1.insertOperatorAudit)('redriven', 'queue_contract.dead_letters where id = $id::text::bigint')}`;
function deadLetterRecords({ query, maintenance }) {
    return {
        async summary(selection) {
            const groups = await maintenance(SUMMARY, selecting(selection));
            return groups.map((group) => ({
                ...group,
                path: group.path ?? undefined,
                version: group.version ?? undefined,
                oldestAt: new Date(group.oldestAt),
                newestAt: new Date(group.newestAt),
            }));
        },
        async list(selection, page) {
            const rows = await maintenance(LIST, { ...selecting(selection), ...page });
            return rows.map(toDeadLetter);
        },
        async show(id, withBody) {
            const [row] = await query(show(withBody), { id });
            return row && toDeadLetter(row);
        },
        async discard(selection) {
            const [{ count }] = await maintenance(DISCARD, selecting(selection));
            return count;
        },
        async resolve({ id, step, as, result }) {
            const detail = JSON.stringify({ step, resolvedAs: as });
            const resolved = await query(RESOLVE, { id, step, isSent: as === 'sent', result, detail });
            return resolved.length > 0;
        },
        async extent(selection) {
            const rows = await maintenance(EXTENT, selecting(selection));
            return { consumers: rows.map((row) => row.consumer), lastId: rows[0]?.last ?? '0' };
        },
        async reopen(id) {
            const [row] = await query(REOPEN, { id });
            if (!row)
                return undefined;
            const resend = JSON.parse(row.resend ?? '{}');
            return { deliveries: row.deliveries, body: Buffer.from(row.body, 'base64'), resend };
        },
        markRedriven: async (id, deliveries) => void (await query(MARK_REDRIVEN, { id, deliveries })),
    };
}
function toDeadLetter(row) {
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
        ...(typeof row.body === 'string' && { body: Buffer.from(row.body, 'base64') }),
        ...(row.error_message && { errorMessage: row.error_message }),
    };
}
