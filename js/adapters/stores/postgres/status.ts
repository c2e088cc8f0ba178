import { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import type { JobState } from '../../../store/states.js';
import {
  type ConsumerStatus,
  MOST_OVERDUE_SHOWN,
  type StatusQuery,
  StatusSheet,
} from '../../../store/status.js';
import type { Database } from './database.js';
import type { Query } from './sql.js';
import { epochMs, interval } from './sql.js';
import { type Bounds, UNFINISHED_JOBS } from './unfinished.js';

const IS_WANTED = '($consumer::text is null or consumer = $consumer)';

const ENDED = `
  select consumer, state, count(*)::integer as count from queue_contract.jobs
  where state not in ('running', 'waiting') and ${IS_WANTED} group by 1, 2`;

/**
 * Lists every consumer that has had an outcome. It is a loose index scan, with one lookup in
 * `audit_by_outcome` for each consumer.
 */
const CONSUMERS = `
  with recursive known (consumer) as (
    select min(consumer) from queue_contract.audit where event <> 'claimed'
    union all
    select (select min(consumer) from queue_contract.audit
      where event <> 'claimed' and consumer > known.consumer)
    from known where consumer is not null
  ) select consumer from known where consumer is not null and ${IS_WANTED}`;

const DEAD_LETTERS = `
  select consumer, count(*)::integer as count from queue_contract.dead_letters
  where state = 'open' and ${IS_WANTED} group by 1`;

/**
 * The creation time of the newest job that `$newestJobs` leaves out. There is no row if no job is
 * left out.
 */
const CUTOFF = `
  select to_json(created_at) #>> '{}' as cutoff from (
    select created_at from queue_contract.jobs order by created_at desc offset $newestJobs::integer limit 1
  ) left_out`;

const UNFINISHED = `
  with unfinished as materialized (
    select consumer, key, state, due_at, due_at < now() - ${interval('$overdueAfterMs')} as is_overdue
    from ${UNFINISHED_JOBS} job where ${IS_WANTED}
  ), counts as (
    select consumer, count(*) filter (where state = 'running')::integer as running,
      count(*) filter (where state = 'waiting')::integer as waiting,
      count(*) filter (where is_overdue)::integer as overdue
    from unfinished group by consumer
  )
  select counts.*, encode(key, 'hex') as "jobKey", state, ${epochMs('due_at')} as "dueAt",
    (select identifiers from queue_contract.jobs where key = oldest.key) as identifiers
  from counts left join lateral (
    select * from unfinished where overdue > 0 and is_overdue and consumer = counts.consumer
    order by due_at limit ${MOST_OVERDUE_SHOWN}
  ) oldest on true order by due_at`;

const VERSIONS = `
  select consumer, version::float8, ${epochMs('max(at)')} as at from queue_contract.audit
  where version is not null and ${IS_WANTED} group by consumer, version order by 2`;

const OUTBOXES = `
  select name, count(*)::integer as backlog, ${epochMs('min(created_at)')} as at,
    min(coalesce(held_until, created_at)) < now() - ${interval('$overdueAfterMs')} as "isOverdue"
  from queue_contract.outbox where $consumer::text is null or name = $consumer group by 1`;

interface Backlog {
  name: string;
  backlog: number;
  at: number;
  isOverdue: boolean;
}

interface Count {
  consumer: string;
  state: JobState;
  count: number;
}

/** A consumer's counts, beside one of its overdue jobs if it has any. */
interface Unfinished extends Omit<Count, 'count'> {
  running: number;
  waiting: number;
  overdue: number;
  jobKey: string | null;
  identifiers: string | null;
  dueAt: number;
}

interface SeenVersion {
  consumer: string;
  version: number;
  at: number;
}

export async function status(
  query: Query,
  boundsOf: () => Promise<Bounds>,
  wanted: StatusQuery,
): Promise<ConsumerStatus[]> {
  const sheet = new StatusSheet();
  if (wanted.isBrief) {
    for (const { consumer } of await query<Count>(CONSUMERS, wanted)) sheet.of(consumer);
  } else {
    for (const { consumer, state, count } of await query<Count>(ENDED, wanted)) {
      sheet.of(consumer).jobs[state] = count;
    }
    for (const { consumer, version, at } of await query<SeenVersion>(VERSIONS, wanted)) {
      sheet.of(consumer).versions.push({ version, lastSeenAt: new Date(at) });
    }
  }
  for (const { consumer, count } of await query<Count>(DEAD_LETTERS, wanted)) {
    sheet.of(consumer).openDeadLetters = count;
  }
  const [leftOut] = wanted.newestJobs ? await query<{ cutoff: string }>(CUTOFF, wanted) : [];
  for (const row of await query<Unfinished>(UNFINISHED, {
    ...wanted,
    ...(leftOut ?? (await boundsOf())),
  })) {
    const tally = sheet.of(row.consumer);
    tally.jobs.running = row.running;
    tally.jobs.waiting = row.waiting;
    tally.overdue = row.overdue;
    if (row.jobKey === null) continue;
    tally.oldestOverdue.push({
      jobKey: row.jobKey,
      identifiers: JSON.parse(row.identifiers ?? '{}'),
      state: row.state,
      dueAt: new Date(row.dueAt),
    });
  }
  for (const { name, backlog, at, isOverdue } of await query<Backlog>(OUTBOXES, wanted)) {
    sheet.of(name).outbox = { backlog, oldestAt: new Date(at), isOverdue };
  }
  return sheet.byName().map((one) => (leftOut ? { ...one, isPartial: true } : one));
}

const stepStart = (step: string) =>
  `to_timestamp(($since::float8 + ${step} * $stepMs::float8) / 1000)`;

/**
 * Each count reads one range of the index `audit_by_outcome`, which is several times faster than a
 * GROUP BY.
 */
const OUTCOMES = `
  select wanted.event, step, (
    select count(*)::integer from queue_contract.audit
    where event <> 'claimed' and consumer = known.consumer and event = wanted.event
      and at >= ${stepStart('step')} and at < ${stepStart('(step + 1)')}
  ) as count
  from (${CONSUMERS}) known, unnest($events::text[]) wanted (event),
    generate_series(0, $steps::integer - 1) step`;

export function outcomes(database: Database, wanted: OutcomesQuery): Promise<OutcomeTally[]> {
  return database.transaction(async (query) => {
    // The planner overestimates this statement's cost, so JIT compilation would take longer than
    // running it.
    await query('set local jit = off');
    return query(OUTCOMES, { ...wanted, events: OUTCOME_EVENTS });
  });
}
