"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.discard = discard;
exports.resolve = resolve;
// An operator's two verdicts on a dead letter, short of sending it again.
const built_in_js_1 = require("../boundary/built-in.js");
const index_js_1 = require("../index.js");
const checks_js_1 = require("../options/checks.js");
const audit_rows_js_1 = require("./audit-rows.js");
const dead_letter_filter_js_1 = require("./dead-letter-filter.js");
const dead_letter_queries_js_1 = require("./dead-letter-queries.js");
const steps_js_1 = require("./steps.js");
/** A job that a failed redrive left reopened is closed again, or it would be overdue for ever. */
const DISCARD = `
  with discarded as (
    update queue_contract.dead_letters letter set state = 'discarded', body = null, error_message = null
    where state = 'open' and ${dead_letter_filter_js_1.MATCHES_FILTER}
    returning id, consumer, reason, job_key
  ), closed as (
    update queue_contract.jobs set state = 'dead-lettered', reason = discarded.reason
    from discarded where key = job_key and dead_letter_id = discarded.id and state = 'waiting'
  ), audited as (${(0, audit_rows_js_1.insertOperatorAudit)('discarded', 'discarded')})
  select count(*)::integer as count from discarded`;
async function discard(query, filter) {
    const parameters = (0, dead_letter_filter_js_1.filterParameters)(filter);
    if (Object.values(parameters).every((value) => value === undefined)) {
        throw new TypeError('discard needs a filter. For all dead letters, pass { until: new Date() }.');
    }
    const [{ count }] = await query(DISCARD, parameters);
    return count;
}
const RESOLVE = `
  with resolved as (
    update queue_contract.steps step set
      open_calls = '{}', finished_at = case when $isSent::boolean then now() end, result = $result
    from queue_contract.jobs job
    where job.key = $key and job.dead_letter_id = $id::text::bigint
      and step.job_key = job.key and step.name = $step and ${steps_js_1.IS_UNCERTAIN}
    returning job.consumer, step.job_key, job.dead_letter_id as id
  ), audited as (${(0, audit_rows_js_1.insertOperatorAudit)('resolved', 'resolved', '$detail::text')})
  select from resolved`;
/** Returns the name of the step that it resolved. */
async function resolve(query, id, resolution) {
    const { as, step: named, result, ...rest } = resolution;
    (0, checks_js_1.refuseUnknown)(rest, 'resolve');
    if (as !== 'sent' && as !== 'not-sent')
        throw new TypeError("as must be 'sent' or 'not-sent'.");
    if (as === 'not-sent' && result !== undefined)
        throw new TypeError('A step that was not sent has no result.');
    const letter = await (0, dead_letter_queries_js_1.show)(query, id);
    if (!letter)
        throw new Error(`There is no dead letter ${id}.`);
    const { uncertainSteps, jobKey = '' } = letter;
    if (named === undefined && uncertainSteps.length > 1) {
        throw new Error(`Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`);
    }
    const step = named ?? uncertainSteps[0];
    const resolved = await query(RESOLVE, {
        id,
        key: Buffer.from(jobKey, 'hex'),
        step,
        isSent: as === 'sent',
        result: result === undefined ? undefined : (0, index_js_1.encodeForPublish)(result, built_in_js_1.anyJson),
        detail: JSON.stringify({ step, resolvedAs: as }),
    });
    if (resolved.length > 0)
        return step;
    throw new Error(`Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}.`);
}
