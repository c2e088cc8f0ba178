import type { CorrectCommand, DeadLetterRecords } from '../../../store/dead-letters.js';
import type { Database } from './database.js';
import { LOCK_TOMBSTONE } from './erase.js';
import { insertOperatorAudit } from './operator-audit.js';

const IS_ERASED = 'select from queue_contract.tombstones where hash = $tombstone::bytea';

/** The job before its letter, as in every write that locks both. */
const LOCK_JOB = 'select from queue_contract.jobs where key = $key::bytea for no key update';

const IS_OPEN = "id = $id::text::bigint and state = 'open'";

const FIND = `select from queue_contract.dead_letters where ${IS_OPEN}`;

/** `subject_hash` stays empty if it was, since erasure searches the bodies of such letters. */
const CORRECT = `
  with corrected as (
    update queue_contract.dead_letters set
      corrected_body = $body::bytea, job_key = $key::bytea, resend = $resend::text,
      other_subjects = case when $subjectHash::bytea is null or subject_hash = $subjectHash::bytea
        then other_subjects else other_subjects || $subjectHash::bytea end
    where ${IS_OPEN}
    returning id, consumer, job_key
  ), job as (
    update queue_contract.jobs set
      version = $version::bigint, content_hash = $contentHash::bytea,
      comparable_hash = nullif($comparableHash::bytea, $contentHash::bytea)
    from corrected where key = job_key and dead_letter_id = corrected.id
  ), audited as (${insertOperatorAudit('corrected', 'corrected')})
  select from corrected`;

export function correct(
  database: Database,
  command: CorrectCommand,
): ReturnType<DeadLetterRecords['correct']> {
  const parameters = { ...command, resend: JSON.stringify(command.resend) };
  return database.transaction(async (query) => {
    const finds = async (sql: string) => (await query(sql, parameters)).length > 0;
    if (!command.isDryRun) {
      await query(LOCK_TOMBSTONE, parameters);
      await query(LOCK_JOB, parameters);
    }
    if (await finds(IS_ERASED)) return 'erased';
    return (await finds(command.isDryRun ? FIND : CORRECT)) ? 'corrected' : 'not-open';
  });
}
