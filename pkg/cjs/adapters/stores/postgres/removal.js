"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.writeAndForget = writeAndForget;
exports.removeJobs = removeJobs;
exports.removeExpired = removeExpired;
const lists_js_1 = require("./lists.js");
const sql_js_1 = require("./sql.js");
const write_js_1 = require("./write.js");
const FORGET = `update queue_contract.audit set
  message_id = null, detail = case when event <> 'resolved' then detail end`;
const FORGET_JOBS = `
  with steps as (delete from queue_contract.steps where job_key = any ($keys::text::bytea[]))
  ${FORGET} from queue_contract.jobs job
  where job.key = any ($keys::text::bytea[]) and ${(0, lists_js_1.isOfJob)('job.key', 'job.cohort')}`;
const FORGET_LETTERS = `${FORGET} where dead_letter_id = any ($ids::text[]::bigint[])`;
const REMOVE_EVENTS_OF_LETTERS = `
  delete from queue_contract.audit where dead_letter_id = any ($ids::text[]::bigint[])
    and (select true from queue_contract.jobs where key = job_key) is null`;
function writeAndForget(database, changes) {
    return database.transaction(async (query) => {
        const written = await (0, write_js_1.write)(query, changes);
        const done = changes.filter((_, at) => written[at] !== undefined);
        const keys = done.flatMap(({ forgets, job }) => (forgets === 'job' && job?.after?.key) || []);
        const letters = done.flatMap(({ forgets, letter }) => (forgets === 'letter' && letter) || []);
        const idsOf = (some) => ({ ids: some.map(({ before }) => before?.id) });
        const removed = letters.filter(({ after }) => !after);
        if (keys.length > 0)
            await query(FORGET_JOBS, { keys: (0, sql_js_1.byteArray)(keys) });
        if (removed.length > 0)
            await query(REMOVE_EVENTS_OF_LETTERS, idsOf(removed));
        if (letters.length > 0)
            await query(FORGET_LETTERS, idsOf(letters));
        return written;
    });
}
const REMOVE_JOBS = `
  delete from queue_contract.jobs where ctid = any (array(
    select place from (${(0, sql_js_1.recordsOf)('$jobs', 'key bytea, revision integer')}) given, lateral (
      select ctid as place from queue_contract.jobs where key = given.key and revision = given.revision
      for update skip locked) locked))
  returning '\\x' || encode(key, 'hex') as key, cohort::text`;
const REMOVE_STEPS_AND_EVENTS = `
  with removed as (${(0, sql_js_1.recordsOf)('$jobs', 'key bytea, cohort bigint')}),
  steps as (delete from queue_contract.steps where job_key = any (array(select key from removed)))
  delete from queue_contract.audit using (table removed ${sql_js_1.ONE_ROW_EXPECTED}) removed
  where ${(0, lists_js_1.isOfJob)('removed.key', 'removed.cohort')}`;
function removeJobs(database, jobs) {
    const given = jobs.map(({ key, revision }) => ({ key: (0, sql_js_1.bytea)(key), revision }));
    return database.transaction(async (query) => {
        const removed = await query(REMOVE_JOBS, { jobs: (0, sql_js_1.asJson)(given) });
        await query(REMOVE_STEPS_AND_EVENTS, { jobs: (0, sql_js_1.asJson)(removed) });
        return removed.length;
    });
}
const REMOVE_TOMBSTONES = `
  delete from queue_contract.tombstones where created_at <= now() - ${(0, sql_js_1.interval)('$tombstonesMs')}`;
/** Without `$from`, each batch would step over the dead index entries of all before it. */
const REMOVE_PAYLOADS = `
  with removed as (
    delete from queue_contract.payloads where key_hash = any (array(
      select key_hash from queue_contract.payloads
      where expires_at between $from::text::timestamptz and now()
      order by expires_at limit $batchSize for update skip locked))
    returning expires_at
  )
  select count(*)::integer as count, to_json(max(expires_at)) #>> '{}' as last from removed`;
async function removeExpired({ maintenance }, expiry) {
    await maintenance(REMOVE_TOMBSTONES, expiry);
    for (let [total, from] = [0, '-infinity'];;) {
        const [batch] = await maintenance(REMOVE_PAYLOADS, {
            ...expiry,
            from,
        });
        [total, from] = [total + batch.count, batch.last];
        if (batch.count < expiry.batchSize)
            return total;
    }
}
