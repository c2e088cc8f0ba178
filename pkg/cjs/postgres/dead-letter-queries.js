"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.UNCERTAIN_STEPS = void 0;
exports.summary = summary;
exports.list = list;
exports.show = show;
const checks_js_1 = require("../options/checks.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const steps_js_1 = require("./steps.js");
/** Only an `open` one waits for an operator. This list may gain members. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];
/** Over `dead_letters letter`. A conflicting message has a job's key, but is not that job's letter. */
exports.UNCERTAIN_STEPS = `array(
  select step.name from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
  where job.key = letter.job_key and job.dead_letter_id = letter.id and ${steps_js_1.IS_UNCERTAIN}
  order by step.started_at, step.name)`;
const COLUMNS = `
  letter.id::text, consumer, reason, state, encode(job_key, 'hex') as job_key, identifiers, message_id,
  version::float8, bytes::float8, deliveries::float8, created_at, last_seen_at, diagnosis,
  ${exports.UNCERTAIN_STEPS} as uncertain_steps`;
const SUMMARY = `
  select consumer, reason, path, version::float8, count(*)::integer as count,
    min(created_at) as "oldestAt", max(created_at) as "newestAt"
  from queue_contract.dead_letters letter where state = 'open' and ${dead_letter_filter_js_1.MATCHES_FILTER}
  group by 1, 2, 3, 4 order by count desc, 1, 2, 3, 4`;
async function summary(query, filter = {}) {
    const groups = await query(SUMMARY, (0, dead_letter_filter_js_1.filterParameters)(filter));
    return groups.map((group) => ({
        ...group,
        path: group.path ?? undefined,
        version: group.version ?? undefined,
        oldestAt: new Date(group.oldestAt),
        newestAt: new Date(group.newestAt),
    }));
}
const LIST = `
  select ${COLUMNS} from queue_contract.dead_letters letter
  where $state::text in (state, 'any') and letter.id > $after::text::bigint and ${dead_letter_filter_js_1.MATCHES_FILTER}
  order by letter.id limit $limit`;
async function list(query, options = {}) {
    const { state = 'open', after = '0', limit = 100, ...filter } = options;
    if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    const page = { state, after: (0, dead_letter_filter_js_1.checkId)(after), limit: (0, checks_js_1.wholeNumber)(limit, 'limit', 1, 10_000) };
    return (await query(LIST, { ...(0, dead_letter_filter_js_1.filterParameters)(filter), ...page })).map(toDeadLetter);
}
async function show(query, id, { body = false } = {}) {
    const [row] = await query(`select ${COLUMNS} ${body ? ', body, error_message' : ''}
    from queue_contract.dead_letters letter where letter.id = $id::text::bigint`, { id: (0, dead_letter_filter_js_1.checkId)(id) });
    return row && toDeadLetter(row);
}
function toDeadLetter(row) {
    const { id, consumer, reason, state, bytes, deliveries } = row;
    const { error, issues = [], hint } = JSON.parse(row.diagnosis);
    return {
        id,
        consumer,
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
        uncertainSteps: row.uncertain_steps,
        ...(row.body && { body: Buffer.from(row.body) }),
        ...(row.error_message && { errorMessage: row.error_message }),
    };
}
