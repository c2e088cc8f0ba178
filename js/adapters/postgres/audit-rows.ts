import type { AuditRecord } from '../../consumer/audit.js';
import { withoutNul } from './database.js';

const MAX_MESSAGE_ID_LENGTH = 256;

interface Columns {
  readonly attempt?: string;
  readonly reason?: string;
  readonly deadLetterId?: string;
  readonly messageId?: string;
}

/**
 * SQL that stores the record from `auditParameters`, once for each row of `source`. A job's
 * identifiers are not repeated here, so that they stand in one place.
 */
export function insertAudit(source: string, columns: Columns = {}): string {
  const {
    attempt = '$attempt::integer',
    reason = '$reason::text',
    deadLetterId = 'null::bigint',
    messageId = '$messageId::text',
  } = columns;
  return `insert into queue_contract.audit
    (consumer, event, job_key, dead_letter_id, attempt, version, bytes, message_id, reason, detail)
    select $consumer::text, $event::text, $key::bytea, ${deadLetterId}, ${attempt},
      $version::bigint, $bytes::bigint, ${messageId}, ${reason}, $detail::text
    from ${source}`;
}

export function auditParameters(record: AuditRecord) {
  const { consumer, event, jobKey, attempt, version, bytes, reason, delayMs, error, paths } =
    record;
  const detail = JSON.stringify({ delayMs, error, paths });
  return {
    consumer,
    event,
    key: jobKey === undefined ? undefined : Buffer.from(jobKey, 'hex'),
    attempt,
    version,
    bytes,
    messageId: withoutNul(record.messageId?.slice(0, MAX_MESSAGE_ID_LENGTH)),
    reason,
    detail: detail === '{}' ? undefined : detail,
  };
}

/** SQL that stores an operator's act on each dead letter in `source`. */
export function insertOperatorAudit(event: string, source: string, detail = 'null'): string {
  return `insert into queue_contract.audit (consumer, event, job_key, dead_letter_id, detail)
    select consumer, '${event}', job_key, id, ${detail} from ${source}`;
}
