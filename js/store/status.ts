import type { Identifiers } from '../boundary/identity.js';
import { optionalType, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import type { Activity } from './pulses.js';
import { JOB_STATES, type JobState } from './states.js';

export const OVERDUE_AFTER_MS = 300_000;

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
  /** What is happening now. Present once a worker has reported on this consumer. */
  readonly activity?: Activity;
  /** Present while messages wait in the outbox of this name. */
  readonly outbox?: {
    readonly backlog: number;
    readonly oldestAt: Date;
    /** The oldest has waited for longer than `overdueAfterMs`. */
    readonly isOverdue: boolean;
  };
}

export interface HealthOptions extends StatusOptions {
  /**
   * Lets a store that would have to read every job look only at this many, the most recently
   * created of all consumers'. Default: it looks at all.
   */
  readonly newestJobs?: number | undefined;
}

/** The part of a status that says whether something needs attention now. */
export interface ConsumerHealth extends Omit<ConsumerStatus, 'jobs' | 'versions'> {
  readonly running: number;
  readonly waiting: number;
  /** Present if `newestJobs` left jobs out, so that more may be running, waiting or overdue. */
  readonly isPartial?: true;
}

export function healthOf({ jobs, versions, ...rest }: ConsumerStatus): ConsumerHealth {
  return { ...rest, running: jobs.running, waiting: jobs.waiting };
}

export const MOST_OVERDUE_SHOWN = 10;

export interface StatusQuery {
  readonly consumer: string | undefined;
  readonly overdueAfterMs: number;
  /** Whether `versions`, and the counts of jobs that have ended, may be left out to save time. */
  readonly isBrief: boolean;
  /** A store may ignore it. One that leaves older jobs out adds `isPartial: true` to each status. */
  readonly newestJobs?: number | undefined;
}

export function statusQuery(options: StatusOptions = {}, call = 'status'): StatusQuery {
  const { consumer, overdueAfterMs = OVERDUE_AFTER_MS, ...rest } = options;
  refuseUnknown(rest, call);
  optionalType(consumer, 'string', 'consumer');
  return {
    consumer,
    overdueAfterMs: spanMs(overdueAfterMs, 'overdueAfterMs', 0),
    isBrief: false,
  };
}

export function healthQuery({ newestJobs, ...options }: HealthOptions = {}): StatusQuery {
  if (newestJobs !== undefined) wholeNumber(newestJobs, 'newestJobs', 1);
  return { ...statusQuery(options, 'health'), isBrief: true, newestJobs };
}

type Tally = { -readonly [K in keyof ConsumerStatus]: ConsumerStatus[K] };

/** Where a store adds up its consumers' statuses. */
export class StatusSheet {
  readonly #tallies = new Map<string, Tally>();

  of(consumer: string): Tally {
    const tally = this.#tallies.get(consumer) ?? {
      consumer,
      jobs: Object.fromEntries(JOB_STATES.map((state) => [state, 0])) as Tally['jobs'],
      openDeadLetters: 0,
      overdue: 0,
      oldestOverdue: [],
      versions: [],
    };
    this.#tallies.set(consumer, tally);
    return tally;
  }

  byName(): ConsumerStatus[] {
    return [...this.#tallies.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
  }
}

/** Adds what the workers say, also for consumers that have no record yet. */
export function withActivities(
  statuses: readonly ConsumerStatus[],
  activities: ReadonlyMap<string, Activity>,
  { consumer: wanted }: StatusQuery,
): ConsumerStatus[] {
  const sheet = new StatusSheet();
  for (const status of statuses) Object.assign(sheet.of(status.consumer), status);
  for (const [consumer, activity] of activities) {
    if ((wanted ?? consumer) === consumer) sheet.of(consumer).activity = activity;
  }
  return sheet.byName();
}
