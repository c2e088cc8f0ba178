// A step is done once it has `finished_at`. Until then it is uncertain while any call is open.
import type { Lease } from '../../../store/commands.js';
import type { StepCall, StepDecision } from '../../../store/records.js';
import type { StoredResult } from '../../../store/results.js';
import { WAITS_BRIEFLY } from './claims.js';
import type { Query } from './database.js';
import { IS_HELD } from './settlements.js';
import { base64, fromBase64, interval } from './sql.js';

export const IS_UNCERTAIN = "step.finished_at is null and step.open_calls <> '{}'";

/** The share lock orders this against a takeover or an erasure of the job. */
const BEGIN = `
  with held as (select from queue_contract.jobs where ${IS_HELD} and ${WAITS_BRIEFLY} for share)
  insert into queue_contract.steps as step (job_key, name, open_calls)
  select $key::bytea, $step::text, array[$id::uuid] from held
  on conflict (job_key, name) do update set
    started_at = case
      when step.finished_at is null and step.open_calls = '{}' then now()
      else step.started_at end,
    open_calls = case
      when step.finished_at is not null or $id::uuid = any (step.open_calls) then step.open_calls
      when step.open_calls = '{}' or $retryWithinMs::float8 > 0
        and now() < step.started_at + ${interval('$retryWithinMs')}
        then step.open_calls || $id::uuid
      else step.open_calls end
  returning ${base64('result')} as result, case
    when finished_at is not null then 'done'
    when $id::uuid = any (open_calls) then 'go'
    else 'uncertain' end as found`;

export async function beginStep(
  query: Query,
  lease: Lease,
  call: StepCall,
  retryWithinMs: number,
): Promise<StepDecision> {
  const [row] = await query<{ found: 'done' | 'go' | 'uncertain'; result: string | null }>(BEGIN, {
    ...lease,
    ...call,
    retryWithinMs,
  });
  if (!row) return { found: 'lease-lost' };
  return row.found === 'done'
    ? { found: 'done', result: fromBase64(row.result) }
    : { found: row.found };
}

const FINISH = `
  update queue_contract.steps set finished_at = now(), open_calls = '{}', result = $result
  where job_key = $key and name = $step and finished_at is null`;

export async function finishStep(query: Query, key: Buffer, call: StepCall, result: StoredResult) {
  await query(FINISH, { key, step: call.step, result });
}

const CANCEL = `
  update queue_contract.steps set open_calls = array_remove(open_calls, $id::uuid)
  where job_key = $key and name = $step`;

export async function cancelStep(query: Query, key: Buffer, call: StepCall) {
  await query(CANCEL, { key, ...call });
}
