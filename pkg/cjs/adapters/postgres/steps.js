"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.IS_UNCERTAIN = void 0;
exports.beginStep = beginStep;
exports.finishStep = finishStep;
exports.cancelStep = cancelStep;
const claims_js_1 = require("./claims.js");
const settlements_js_1 = require("./settlements.js");
const sql_js_1 = require("./sql.js");
exports.IS_UNCERTAIN = "step.finished_at is null and step.open_calls <> '{}'";
/** The share lock orders this against a takeover or an erasure of the job. */
const BEGIN = `
  with held as (select from queue_contract.jobs where ${settlements_js_1.IS_HELD} and ${claims_js_1.WAITS_BRIEFLY} for share)
  insert into queue_contract.steps as step (job_key, name, open_calls)
  select $key::bytea, $step::text, array[$id::uuid] from held
  on conflict (job_key, name) do update set
    started_at = case
      when step.finished_at is null and step.open_calls = '{}' then now()
      else step.started_at end,
    open_calls = case
      when step.finished_at is not null or $id::uuid = any (step.open_calls) then step.open_calls
      when step.open_calls = '{}' or $retryWithinMs::float8 > 0
        and now() < step.started_at + ${(0, sql_js_1.interval)('$retryWithinMs')}
        then step.open_calls || $id::uuid
      else step.open_calls end
  returning ${(0, sql_js_1.base64)('result')} as result, case
    when finished_at is not null then 'done'
    when $id::uuid = any (open_calls) then 'go'
    else 'uncertain' end as found`;
async function beginStep(query, lease, call, retryWithinMs) {
    const [row] = await query(BEGIN, {
        ...lease,
        ...call,
        retryWithinMs,
    });
    if (!row)
        return { found: 'lease-lost' };
    return row.found === 'done'
        ? { found: 'done', result: (0, sql_js_1.fromBase64)(row.result) }
        : { found: row.found };
}
const FINISH = `
  update queue_contract.steps set finished_at = now(), open_calls = '{}', result = $result
  where job_key = $key and name = $step and finished_at is null`;
async function finishStep(query, key, call, result) {
    await query(FINISH, { key, step: call.step, result });
}
const CANCEL = `
  update queue_contract.steps set open_calls = array_remove(open_calls, $id::uuid)
  where job_key = $key and name = $step`;
async function cancelStep(query, key, call) {
    await query(CANCEL, { key, ...call });
}
