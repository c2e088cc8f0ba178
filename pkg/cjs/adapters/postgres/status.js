"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.status = status;
const status_js_1 = require("../../store/status.js");
const sql_js_1 = require("./sql.js");
const IS_WANTED = '($consumer::text is null or consumer = $consumer)';
const JOBS = `
  select consumer, state, count(*)::integer as count from queue_contract.jobs
  where ${IS_WANTED} group by 1, 2`;
const DEAD_LETTERS = `
  select consumer, count(*)::integer as count from queue_contract.dead_letters
  where state = 'open' and ${IS_WANTED} group by 1`;
const OVERDUE = `
  select * from (
    select consumer, encode(key, 'hex') as "jobKey", identifiers, state,
      ${(0, sql_js_1.milliseconds)('due_at')} as "dueAt",
      (count(*) over (partition by consumer))::integer as count,
      row_number() over (partition by consumer order by due_at) as place
    from queue_contract.jobs
    where state in ('running', 'waiting') and due_at < now() - ${(0, sql_js_1.interval)('$overdueAfterMs')}
      and ${IS_WANTED}
  ) overdue where place <= ${status_js_1.MOST_OVERDUE_SHOWN} order by place`;
const VERSIONS = `
  select consumer, version::float8, ${(0, sql_js_1.milliseconds)('max(at)')} as at from queue_contract.audit
  where version is not null and ${IS_WANTED} group by consumer, version order by 2`;
const OUTBOXES = `
  select name, count(*)::integer as backlog, ${(0, sql_js_1.milliseconds)('min(created_at)')} as at,
    min(created_at) < now() - ${(0, sql_js_1.interval)('$overdueAfterMs')} as "isOverdue"
  from queue_contract.outbox where $consumer::text is null or name = $consumer group by 1`;
async function status(query, wanted) {
    const sheet = new status_js_1.StatusSheet();
    for (const { consumer, state, count } of await query(JOBS, wanted)) {
        sheet.of(consumer).jobs[state] = count;
    }
    for (const { consumer, count } of await query(DEAD_LETTERS, wanted)) {
        sheet.of(consumer).openDeadLetters = count;
    }
    for (const row of await query(OVERDUE, wanted)) {
        const tally = sheet.of(row.consumer);
        tally.overdue = row.count;
        tally.oldestOverdue.push({
            jobKey: row.jobKey,
            identifiers: JSON.parse(row.identifiers),
            state: row.state,
            dueAt: new Date(row.dueAt),
        });
    }
    for (const { consumer, version, at } of await query(VERSIONS, wanted)) {
        sheet.of(consumer).versions.push({ version, lastSeenAt: new Date(at) });
    }
    for (const { name, backlog, at, isOverdue } of await query(OUTBOXES, wanted)) {
        sheet.of(name).outbox = { backlog, oldestAt: new Date(at), isOverdue };
    }
    return sheet.byName();
}
