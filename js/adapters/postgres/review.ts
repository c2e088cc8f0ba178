// An operator's two verdicts on a dead letter, short of sending it again.
import { anyJson } from '../../boundary/contract/built-in.js';
import { encodeForPublish } from '../../index.js';
import { refuseUnknown } from '../../options.js';
import { insertOperatorAudit } from './audit-rows.js';
import type { Query } from './database.js';
import { type DeadLetterFilter, filterParameters, MATCHES_FILTER } from './dead-letter-filter.js';
import { show } from './dead-letter-queries.js';
import { IS_UNCERTAIN } from './steps.js';

/** A job that a failed redrive left reopened is closed again, or it would be overdue for ever. */
const DISCARD = `
  with discarded as (
    update queue_contract.dead_letters letter set state = 'discarded', body = null, error_message = null
    where state = 'open' and ${MATCHES_FILTER}
    returning id, consumer, reason, job_key
  ), closed as (
    update queue_contract.jobs set state = 'dead-lettered', reason = discarded.reason
    from discarded where key = job_key and dead_letter_id = discarded.id and state = 'waiting'
  ), audited as (${insertOperatorAudit('discarded', 'discarded')})
  select count(*)::integer as count from discarded`;

export async function discard(query: Query, filter: DeadLetterFilter): Promise<number> {
  const parameters = filterParameters(filter);
  if (Object.values(parameters).every((value) => value === undefined)) {
    throw new TypeError(
      'discard needs a filter. For all dead letters, pass { until: new Date() }.',
    );
  }
  const [{ count }] = await query<{ count: number }>(DISCARD, parameters);
  return count;
}

export interface Resolution {
  /** Whether the step's effect happened. After a redrive, only `'not-sent'` calls it again. */
  readonly as: 'sent' | 'not-sent';
  /** Needed only where several steps are uncertain. */
  readonly step?: string | undefined;
  /** With `'sent'`: what `ctx.once` is to return, such as the provider's id. */
  readonly result?: unknown;
}

const RESOLVE = `
  with resolved as (
    update queue_contract.steps step set
      open_calls = '{}', finished_at = case when $isSent::boolean then now() end, result = $result
    from queue_contract.jobs job
    where job.key = $key and job.dead_letter_id = $id::text::bigint
      and step.job_key = job.key and step.name = $step and ${IS_UNCERTAIN}
    returning job.consumer, step.job_key, job.dead_letter_id as id
  ), audited as (${insertOperatorAudit('resolved', 'resolved', '$detail::text')})
  select from resolved`;

/** Returns the name of the step that it resolved. */
export async function resolve(query: Query, id: string, resolution: Resolution): Promise<string> {
  const { as, step: named, result, ...rest } = resolution;
  refuseUnknown(rest, 'resolve');
  if (as !== 'sent' && as !== 'not-sent') throw new TypeError("as must be 'sent' or 'not-sent'.");
  if (as === 'not-sent' && result !== undefined)
    throw new TypeError('A step that was not sent has no result.');
  const letter = await show(query, id);
  if (!letter) throw new Error(`There is no dead letter ${id}.`);
  const { uncertainSteps, jobKey = '' } = letter;
  if (named === undefined && uncertainSteps.length > 1) {
    throw new Error(
      `Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`,
    );
  }
  const step = named ?? uncertainSteps[0];
  const resolved = await query(RESOLVE, {
    id,
    key: Buffer.from(jobKey, 'hex'),
    step,
    isSent: as === 'sent',
    result: result === undefined ? undefined : encodeForPublish(result, anyJson),
    detail: JSON.stringify({ step, resolvedAs: as }),
  });
  if (resolved.length > 0) return step;
  throw new Error(
    `Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}.`,
  );
}
