// A dead letter filter as SQL, about a row named `letter`.
import { CAUSE_MEMBERS, type Cause } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import { hasSubject, withoutNul } from './sql.js';
import { IS_UNCERTAIN } from './steps.js';

/**
 * The diagnosis up to the end of its error, which comes first and holds only plain words. Columns
 * would be empty in what 0.1.0 writes, and PostgreSQL refuses to parse some of the other members.
 */
export const ERROR = `case when starts_with(letter.diagnosis, '{"error":')
  then split_part(letter.diagnosis, '}', 1) end`;

const ofError = (member: string) =>
  `nullif(btrim(split_part(split_part(${ERROR}, '"${member}":', 2), ',', 1), '"'), '')`;

const COLUMNS: Record<keyof Cause, string> = {
  consumer: 'letter.consumer',
  reason: 'letter.reason',
  path: 'letter.path',
  version: 'letter.version::text',
  type: 'letter.type',
  errorName: ofError('name'),
  errorCode: ofError('code'),
  httpStatus: ofError('httpStatus'),
};

/** A conflicting message has a job's key, but is not that job's letter. */
export const UNCERTAIN_STEPS = `
  from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
  where job.key = letter.job_key and job.dead_letter_id = letter.id and ${IS_UNCERTAIN}`;

const CONDITIONS = {
  ids: 'letter.id = any ($ids::text[]::bigint[])',
  throughId: 'letter.id <= $throughId::text::bigint',
  subjectHash: hasSubject('letter', '$subjectHash::bytea'),
  since: 'letter.created_at >= to_timestamp($since::float8 / 1000)',
  until: 'letter.created_at < to_timestamp($until::float8 / 1000)',
};

export function selecting(selection: Selection): { where: string; parameters: object } {
  const parameters: Record<string, unknown> = { ...selection };
  const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) =>
    parameters[name] === undefined ? [] : sql,
  );
  const ofCause = CAUSE_MEMBERS.flatMap((name) => {
    const wanted = selection[name];
    if (wanted === undefined) return [];
    parameters[name] = withoutNul(wanted?.toString());
    return `${COLUMNS[name]} ${wanted === null ? 'is null' : `= $${name}::text`}`;
  });
  // Seeing them apart, the planner expects one row, and sorts every letter for a page of them.
  if (ofCause.length > 0) conditions.push(`coalesce(${ofCause.join(' and ')}, false)`);
  const { uncertain } = selection;
  if (uncertain !== undefined) {
    conditions.push(`${uncertain ? '' : 'not'} exists (select ${UNCERTAIN_STEPS})`);
  }
  return { where: conditions.join(' and ') || 'true', parameters };
}
