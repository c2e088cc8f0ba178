"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.status = status;
const options_js_1 = require("../consumer/options.js");
const checks_js_1 = require("../options/checks.js");
const database_js_1 = require("./database.js");
const history_js_1 = require("./history.js");
const IS_WANTED = '($consumer::text is null or consumer = $consumer)';
const JOBS = `
  select consumer, state, count(*)::integer as count from queue_contract.jobs
  where ${IS_WANTED} group by 1, 2`;
const DEAD_LETTERS = `
  select consumer, count(*)::integer as count from queue_contract.dead_letters
  where state = 'open' and ${IS_WANTED} group by 1`;
const OVERDUE = `
  select * from (
    select consumer, encode(key, 'hex') as "jobKey", identifiers, state, due_at as "dueAt",
      (count(*) over (partition by consumer))::integer as count,
      row_number() over (partition by consumer order by due_at) as place
    from queue_contract.jobs
    where state in ('running', 'waiting') and due_at < now() - ${(0, database_js_1.interval)('$overdueAfterMs')}
      and ${IS_WANTED}
  ) overdue where place <= 10 order by place`;
const VERSIONS = `
  select consumer, version::float8, max(at) as at from queue_contract.audit
  where version is not null and ${IS_WANTED} group by consumer, version order by 2`;
async function status(query, options = {}) {
    const { consumer, overdueAfterMs = 300_000, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'status');
    const parameters = { consumer, overdueAfterMs: (0, options_js_1.spanMs)(overdueAfterMs, 'overdueAfterMs', 0) };
    const statuses = new Map();
    const of = ({ consumer }) => {
        const found = statuses.get(consumer) ?? emptyStatus(consumer);
        statuses.set(consumer, found);
        return found;
    };
    for (const row of await query(JOBS, parameters)) {
        of(row).jobs[row.state] = row.count;
    }
    for (const row of await query(DEAD_LETTERS, parameters))
        of(row).openDeadLetters = row.count;
    for (const row of await query(OVERDUE, parameters)) {
        const { jobKey, identifiers, state, dueAt } = row;
        of(row).overdue = row.count;
        of(row).oldestOverdue.push({
            jobKey,
            identifiers: JSON.parse(identifiers),
            state,
            dueAt: new Date(dueAt),
        });
    }
    for (const row of await query(VERSIONS, parameters)) {
        of(row).versions.push({ version: row.version, lastSeenAt: new Date(row.at) });
    }
    return [...statuses.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
}
function emptyStatus(consumer) {
    const jobs = Object.fromEntries(history_js_1.JOB_STATES.map((state) => [state, 0]));
    return { consumer, jobs, openDeadLetters: 0, overdue: 0, oldestOverdue: [], versions: [] };
}
