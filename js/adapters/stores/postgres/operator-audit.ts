/** SQL that stores an action by `$actor` on each row of `source`: its `consumer`, `job_key` and `id`. */
export function insertOperatorAudit(event: string, source: string, detail = 'null'): string {
  return `insert into queue_contract.audit (consumer, event, job_key, dead_letter_id, actor, detail)
    select consumer, '${event}', job_key, id, $actor::text, ${detail} from ${source}`;
}
