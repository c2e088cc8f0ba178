import type { Selection } from '../../store/dead-letter-filter.js';
/**
 * The diagnosis up to the end of its error, which comes first and holds only plain words. Columns
 * would be empty in what 0.1.0 writes, and PostgreSQL refuses to parse some of the other members.
 */
export declare const ERROR = "case when starts_with(letter.diagnosis, '{\"error\":')\n  then split_part(letter.diagnosis, '}', 1) end";
/** A conflicting message has a job's key, but is not that job's letter. */
export declare const UNCERTAIN_STEPS = "\n  from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key\n  where job.key = letter.job_key and job.dead_letter_id = letter.id and step.finished_at is null and step.open_calls <> '{}'";
export declare function selecting(selection: Selection): {
    where: string;
    parameters: object;
};
