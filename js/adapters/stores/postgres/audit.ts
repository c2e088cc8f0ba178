import { asLabel, auditEntryOf } from '../../../store/audit.js';
import type { Command } from '../../../store/commands.js';
import { withoutNul } from './sql.js';

/**
 * SQL for whether an audit record is about a job, in the terms of `audit_by_cohort`. A record carries
 * its job's cohort if its statement had that at hand, as those of claims and settlements do, or else 0.
 */
export function isOfJob(key: string, cohort: string): string {
  return `audit.job_key = ${key} and audit.cohort = any (array[0, ${cohort}])`;
}

interface Columns {
  readonly cohort?: string;
  readonly attempt?: string;
  readonly reason?: string;
  readonly deadLetterId?: string;
  readonly messageId?: string;
}

/**
 * SQL that stores the audit record in `parametersOf`, once for each row of `source`. A job's
 * identifiers are not repeated here, so that they stand in one place.
 */
export function insertAudit(source: string, columns: Columns = {}): string {
  const {
    cohort = 'cohort',
    attempt = '$attempt::integer',
    reason = '$reason::text',
    deadLetterId = 'null::bigint',
    messageId = '$messageId::text',
  } = columns;
  return `insert into queue_contract.audit
    (consumer, event, cohort, job_key, dead_letter_id, attempt,
      version, bytes, message_id, reason, detail)
    select $consumer::text, $event::text, ${cohort}, $key::bytea, ${deadLetterId}, ${attempt},
      $version::bigint, $bytes::bigint, ${messageId}, ${reason}, $detail::text
    from ${source}`;
}

/** The same for a `source` whose rows hold those parameters. `entry` is their event, attempt, reason and detail. */
export function insertAuditOfRows(source: string, entry: string): string {
  return `insert into queue_contract.audit
    (consumer, cohort, job_key, version, bytes, message_id, event, attempt, reason, detail)
    select consumer, cohort, key, version, bytes, messageId, ${entry} from ${source}`;
}

/** What every command says of its message and its lease, and its audit record. */
export function parametersOf(command: Command) {
  const { consumer, key, subjectHashes, version, bytes, messageId } = command.message;
  const { event, attempt, reason, delayMs, error, paths } = auditEntryOf(command);
  const hasDetail = (delayMs ?? error ?? paths) !== undefined;
  const lease = 'lease' in command ? command.lease : undefined;
  return {
    consumer,
    event,
    key,
    subjectHash: subjectHashes[0],
    token: lease?.token,
    leaseMs: lease?.leaseMs,
    attempt,
    version,
    bytes,
    messageId: withoutNul(asLabel(messageId)),
    reason,
    delayMs,
    detail: hasDetail ? JSON.stringify({ delayMs, error, paths }) : undefined,
  };
}
