import { spanMs } from '../../consumer/options.js';
import { refuseUnknown } from '../../options.js';
import type { Identifiers } from '../../telemetry/audit.js';
import { interval, type Query } from './database.js';
import { JOB_STATES, type JobState } from './history.js';

export interface StatusOptions {
  readonly consumer?: string | undefined;
  /** How long past its time an unfinished job must be to count as overdue. Default 5 minutes. */
  readonly overdueAfterMs?: number | undefined;
}

export interface OverdueJob {
  readonly jobKey: string;
  readonly identifiers: Identifiers;
  readonly state: JobState;
  readonly dueAt: Date;
}

export interface ConsumerStatus {
  readonly consumer: string;
  readonly jobs: Record<JobState, number>;
  readonly openDeadLetters: number;
  /** Unfinished jobs that no delivery has come back for: the broker may have dropped them. */
  readonly overdue: number;
  /** The ten that have waited longest. */
  readonly oldestOverdue: OverdueJob[];
  /** Of every delivery still on record, refused ones and duplicates included. */
  readonly versions: { readonly version: number; readonly lastSeenAt: Date }[];
}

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
    where state in ('running', 'waiting') and due_at < now() - ${interval('$overdueAfterMs')}
      and ${IS_WANTED}
  ) overdue where place <= 10 order by place`;

const VERSIONS = `
  select consumer, version::float8, max(at) as at from queue_contract.audit
  where version is not null and ${IS_WANTED} group by consumer, version order by 2`;

type Mutable<T> = { -readonly [K in keyof T]: T[K] };
interface Count {
  consumer: string;
  count: number;
}

export async function status(query: Query, options: StatusOptions = {}): Promise<ConsumerStatus[]> {
  const { consumer, overdueAfterMs = 300_000, ...rest } = options;
  refuseUnknown(rest, 'status');
  const parameters = { consumer, overdueAfterMs: spanMs(overdueAfterMs, 'overdueAfterMs', 0) };
  const statuses = new Map<string, Mutable<ConsumerStatus>>();
  const of = ({ consumer }: { consumer: string }): Mutable<ConsumerStatus> => {
    const found = statuses.get(consumer) ?? emptyStatus(consumer);
    statuses.set(consumer, found);
    return found;
  };

  for (const row of await query<Count & { state: JobState }>(JOBS, parameters)) {
    of(row).jobs[row.state] = row.count;
  }
  for (const row of await query<Count>(DEAD_LETTERS, parameters))
    of(row).openDeadLetters = row.count;
  for (const row of await query<Count & OverdueJob & { identifiers: string }>(
    OVERDUE,
    parameters,
  )) {
    const { jobKey, identifiers, state, dueAt } = row;
    of(row).overdue = row.count;
    of(row).oldestOverdue.push({
      jobKey,
      identifiers: JSON.parse(identifiers),
      state,
      dueAt: new Date(dueAt),
    });
  }
  for (const row of await query<{ consumer: string; version: number; at: Date }>(
    VERSIONS,
    parameters,
  )) {
    of(row).versions.push({ version: row.version, lastSeenAt: new Date(row.at) });
  }
  return [...statuses.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
}

function emptyStatus(consumer: string): ConsumerStatus {
  const jobs = Object.fromEntries(JOB_STATES.map((state) => [state, 0])) as Record<
    JobState,
    number
  >;
  return { consumer, jobs, openDeadLetters: 0, overdue: 0, oldestOverdue: [], versions: [] };
}
