"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.UNCERTAIN_STEPS = exports.ERROR = void 0;
exports.selecting = selecting;
// A dead letter filter as SQL, about a row named `letter`.
const cause_js_1 = require("../../store/cause.js");
const sql_js_1 = require("./sql.js");
const steps_js_1 = require("./steps.js");
/**
 * The diagnosis up to the end of its error, which comes first and holds only plain words. Columns
 * would be empty in what 0.1.0 writes, and PostgreSQL refuses to parse some of the other members.
 */
exports.ERROR = `case when starts_with(letter.diagnosis, '{"error":')
  then split_part(letter.diagnosis, '}', 1) end`;
const ofError = (member) => `nullif(btrim(split_part(split_part(${exports.ERROR}, '"${member}":', 2), ',', 1), '"'), '')`;
const COLUMNS = {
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
exports.UNCERTAIN_STEPS = `
  from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
  where job.key = letter.job_key and job.dead_letter_id = letter.id and ${steps_js_1.IS_UNCERTAIN}`;
const CONDITIONS = {
    ids: 'letter.id = any ($ids::text[]::bigint[])',
    throughId: 'letter.id <= $throughId::text::bigint',
    subjectHash: (0, sql_js_1.hasSubject)('letter', '$subjectHash::bytea'),
    since: 'letter.created_at >= to_timestamp($since::float8 / 1000)',
    until: 'letter.created_at < to_timestamp($until::float8 / 1000)',
};
function selecting(selection) {
    const parameters = { ...selection };
    const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) => parameters[name] === undefined ? [] : sql);
    const ofCause = cause_js_1.CAUSE_MEMBERS.flatMap((name) => {
        const wanted = selection[name];
        if (wanted === undefined)
            return [];
        parameters[name] = (0, sql_js_1.withoutNul)(wanted?.toString());
        return `${COLUMNS[name]} ${wanted === null ? 'is null' : `= $${name}::text`}`;
    });
    // Seeing them apart, the planner expects one row, and sorts every letter for a page of them.
    if (ofCause.length > 0)
        conditions.push(`coalesce(${ofCause.join(' and ')}, false)`);
    const { uncertain } = selection;
    if (uncertain !== undefined) {
        conditions.push(`${uncertain ? '' : 'not'} exists (select ${exports.UNCERTAIN_STEPS})`);
    }
    return { where: conditions.join(' and ') || 'true', parameters };
}
