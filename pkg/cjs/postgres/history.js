"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JOB_STATES = void 0;
exports.history = history;
exports.subjectHistory = subjectHistory;
const keys_js_1 = require("../consumer/keys.js");
const options_js_1 = require("../consumer/options.js");
const steps_js_1 = require("./steps.js");
const subject_js_1 = require("./subject.js");
/** This list may gain members. */
exports.JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
/** One statement, so that state, steps and events are of one moment. */
const historyOf = (keys) => `
  select json_strip_nulls(json_build_object(
    'consumer', coalesce(job.consumer, letter.consumer),
    'jobKey', encode(wanted.key, 'hex'),
    'identifiers', case when job.key is null then letter.identifiers else job.identifiers end,
    'state', coalesce(job.state, case when letter.state = 'erased' then 'erased' else 'dead-lettered' end),
    'reason', coalesce(job.reason, letter.reason),
    'version', coalesce(job.version, letter.version),
    'attempts', coalesce(job.attempts, 0),
    'dueAt', case when job.state in ('running', 'waiting') then job.due_at end,
    'deadLetterId', coalesce(job.dead_letter_id, letter.id)::text,
    'steps', array(
      select json_build_object('name', name, 'startedAt', started_at, 'finishedAt', finished_at,
        'state', case when finished_at is not null then 'done'
          when ${steps_js_1.IS_UNCERTAIN} then 'uncertain' else 'not-performed' end)
      from queue_contract.steps step where job_key = wanted.key order by started_at, name),
    'events', array(
      select json_build_object('at', at, 'event', event, 'attempt', attempt, 'version', version,
        'bytes', bytes, 'messageId', message_id, 'reason', reason,
        'deadLetterId', dead_letter_id::text, 'detail', detail)
      from queue_contract.audit where job_key = wanted.key order by position)
  ))::text as history
  from (${keys}) wanted (key)
  left join queue_contract.jobs job on job.key = wanted.key
  left join lateral (
    select * from queue_contract.dead_letters where job_key = wanted.key and job.key is null
    order by last_seen_at desc limit 1
  ) letter on true
  where job.key is not null or letter.id is not null
  order by coalesce(job.created_at, letter.created_at)`;
const OF_JOB = historyOf('select $key::bytea');
const OF_SUBJECT = historyOf(`
  select key from queue_contract.jobs where subject_hash = $subjectHash
  union select job_key from queue_contract.dead_letters where subject_hash = $subjectHash`);
async function history(query, job) {
    const [row] = await query(OF_JOB, { key: keyOf(job) });
    return row && parseHistory(row.history);
}
async function subjectHistory(query, subject) {
    const rows = await query(OF_SUBJECT, {
        subjectHash: (0, subject_js_1.hashOfSubject)(subject),
    });
    return rows.map((row) => parseHistory(row.history));
}
function keyOf(job) {
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return Buffer.from(job.jobKey, 'hex');
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    (0, options_js_1.checkName)(job.consumer, 'consumer');
    if (Array.isArray(job.key))
        return (0, keys_js_1.jobKey)(job.consumer, job.key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
function parseHistory(text) {
    const job = JSON.parse(text, (name, value) => name === 'at' || name.endsWith('At') ? new Date(value) : value);
    const key = Buffer.from(job.jobKey, 'hex');
    return {
        ...job,
        identifiers: JSON.parse(job.identifiers ?? '{}'),
        steps: job.steps.map((step) => ({ ...step, key: (0, keys_js_1.stepKey)(key, step.name) })),
        events: job.events.map(({ detail = '{}', ...event }) => ({ ...event, ...JSON.parse(detail) })),
    };
}
