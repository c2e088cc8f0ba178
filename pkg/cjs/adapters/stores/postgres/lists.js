"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isOfJob = isOfJob;
exports.lists = lists;
const cause_js_1 = require("../../../store/cause.js");
const rows_js_1 = require("./rows.js");
const sql_js_1 = require("./sql.js");
/** In the terms of `audit_by_cohort`. An event that was written without its job has cohort 0. */
function isOfJob(key, cohort) {
    return `audit.job_key = ${key} and audit.cohort = any (array[0, ${cohort}])`;
}
const HAS_SUBJECT = `(subject_hash = $subjectHash::text::bytea
  or other_subjects @> array[$subjectHash::text::bytea])`;
const at = (parameter) => `to_timestamp(${parameter}::float8 / 1000)`;
const JOBS = `select ${rows_js_1.JOB_COLUMNS} from queue_contract.jobs job`;
const JOBS_OF_SUBJECT = `${JOBS} where ${HAS_SUBJECT} order by created_at desc limit $limit::integer`;
const OLDEST_JOBS = `${JOBS}
  where created_at between ${at('$from')} and ${at('$createdUntil')}
    and (created_at, job.key) > (${at('$from')}, $key::text::bytea)
  order by created_at, job.key limit $limit::integer`;
const CAUSE = {
    consumer: 'consumer',
    reason: 'reason',
    path: 'path',
    version: 'version',
    type: 'type',
    errorName: 'error_name',
    errorCode: 'error_code',
    httpStatus: 'http_status',
};
const CONDITIONS = {
    ids: 'id = any ($ids::text[]::bigint[])',
    throughId: 'id <= $throughId::text::bigint',
    jobKeys: 'job_key = any ($jobKeys::text::bytea[])',
    subjectHash: HAS_SUBJECT,
    isOwnerless: "subject_hash is null and state <> 'erased'",
    uncertain: 'is_uncertain = $uncertain::boolean',
    since: `created_at >= ${at('$since')}`,
    until: `created_at < ${at('$until')}`,
    seenUntil: `last_seen_at <= ${at('$seenUntil')}`,
};
function selecting(selection) {
    const { jobKeys, subjectHash } = selection;
    const parameters = {
        ...selection,
        jobKeys: jobKeys && (0, sql_js_1.byteArray)(jobKeys),
        subjectHash: (0, sql_js_1.bytea)(subjectHash),
    };
    const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) => parameters[name] === undefined ? [] : sql);
    const ofCause = cause_js_1.CAUSE_MEMBERS.flatMap((name) => {
        const wanted = selection[name];
        if (wanted === undefined)
            return [];
        parameters[name] = (0, sql_js_1.withoutNul)(wanted?.toString());
        return `${CAUSE[name]}::text ${wanted === null ? 'is null' : `= $${name}::text`}`;
    });
    // Given these one by one, the planner expects a single row, and sorts every letter for a page.
    if (ofCause.length > 0)
        conditions.push(`coalesce(${ofCause.join(' and ')}, false)`);
    return { where: conditions.join(' and ') || 'true', parameters };
}
const groups = (where) => `
  select ${Object.entries(CAUSE).map(([name, column]) => `${column} as "${name}"`)},
    count(*), max(id)::text as "lastId",
    ${(0, sql_js_1.epochMs)('min(created_at)')} as "oldestAt", ${(0, sql_js_1.epochMs)('max(created_at)')} as "newestAt"
  from queue_contract.dead_letters where state = 'open' and ${where} group by ${Object.values(CAUSE)}`;
const letters = (where, isNewestFirst) => `
  select ${rows_js_1.LETTER_COLUMNS} from queue_contract.dead_letters
  where $state::text in (state, 'any') and ${where}
    and ($after::text is null or id ${isNewestFirst ? '<' : '>'} $after::text::bigint)
  order by id ${isNewestFirst ? 'desc' : ''} limit $limit`;
const CONTENTS = `
  select ${(0, sql_js_1.base64)('body')} as body, ${(0, sql_js_1.base64)('corrected_body')} as corrected, error_message, stack
  from unnest($ids::text[]::bigint[]) with ordinality given (id, n)
  left join queue_contract.dead_letters using (id) order by n`;
const events = (condition) => `select ${rows_js_1.EVENT_COLUMNS} from queue_contract.audit where ${condition} order by position`;
const EVENTS_OF_LETTER = events('dead_letter_id = $id::text::bigint');
const EVENTS_OF_JOB = events(isOfJob('$key::text::bytea', '(select cohort from queue_contract.jobs where key = $key::text::bytea)'));
async function rowsOf(query, sql, parameters) {
    const rows = await query(`select to_json(found)::text as found from (${sql}) found`, parameters);
    return rows.map(({ found }) => JSON.parse(found));
}
function lists({ query, maintenance }) {
    return {
        async findJobs(wanted) {
            const rows = await ('subjectHash' in wanted
                ? rowsOf(maintenance, JOBS_OF_SUBJECT, {
                    ...wanted,
                    subjectHash: (0, sql_js_1.bytea)(wanted.subjectHash),
                })
                : rowsOf(maintenance, OLDEST_JOBS, {
                    ...wanted,
                    from: wanted.after?.createdAt ?? 0,
                    key: (0, sql_js_1.bytea)(wanted.after?.key ?? ''),
                }));
            return rows.map(rows_js_1.toJob);
        },
        async findLetters(selection, page) {
            const { where, parameters } = selecting(selection);
            const sql = letters(where, page.isNewestFirst);
            return (await rowsOf(maintenance, sql, { ...parameters, ...page })).map(rows_js_1.toLetter);
        },
        async groupLetters(selection) {
            const { where, parameters } = selecting(selection);
            return (await rowsOf(maintenance, groups(where), parameters)).map(({ oldestAt, newestAt, ...rest }) => ({ ...rest, oldestAt: new Date(oldestAt), newestAt: new Date(newestAt) }));
        },
        async readContents(ids) {
            const bytesOf = (text) => text === null ? undefined : Buffer.from(text, 'base64');
            return (await query(CONTENTS, { ids })).map((row) => ({
                body: bytesOf(row.body),
                correctedBody: bytesOf(row.corrected),
                errorMessage: row.error_message ?? undefined,
                stack: row.stack ?? undefined,
            }));
        },
        async readTrail(of) {
            const rows = await ('id' in of
                ? rowsOf(query, EVENTS_OF_LETTER, of)
                : rowsOf(query, EVENTS_OF_JOB, { key: (0, sql_js_1.bytea)(of.jobKey) }));
            return rows.map(rows_js_1.toEvent);
        },
    };
}
