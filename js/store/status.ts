import type { Identifiers } from '../boundary/identity.js';
import { optionalType, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import type { Activity } from './pulses.js';
import { JOB_STATES, type JobState } from './states.js';

export const OVERDUE_AFTER_MS = 300_000;

/** The options of `store.status`. */
export interface StatusOptions {
  /** Reports only on this consumer, or on this router and its routes. Default: all consumers. */
  readonly consumer?: string | undefined;
  /** How long past its time an unfinished job must be to count as overdue. Default 5 minutes. */
  readonly overdueAfterMs?: number | undefined;
}

/** An unfinished job that is long past the end of its lease or its backoff. */
export interface OverdueJob {
  readonly jobKey: string;
  readonly identifiers: Identifiers;
  readonly state: JobState;
  readonly dueAt: Date;
}

/** One consumer's entry in the result of `store.status`. */
export interface ConsumerStatus {
  readonly consumer: string;
  /** How many jobs are in each state. */
  readonly jobs: Record<JobState, number>;
  readonly openDeadLetters: number;
  /** Unfinished jobs that no delivery has come back for: the broker may have dropped them. */
  readonly overdue: number;
  /** The ten overdue jobs that have waited longest. */
  readonly oldestOverdue: OverdueJob[];
  /** When each schema version was last delivered. Refused messages and duplicates count too. */
  readonly versions: { readonly version: number; readonly lastSeenAt: Date }[];
  /** What is happening now. Present once a worker has reported on this consumer. */
  readonly activity?: Activity;
  /** Present while messages wait in the outbox of this name. */
  readonly outbox?: {
    readonly backlog: number;
    readonly oldestAt: Date;
    /** Whether the oldest message has waited for longer than `overdueAfterMs`. */
    readonly isOverdue: boolean;
  };
}

/** The options of `store.health`. */
export interface HealthOptions extends StatusOptions {
  /**
   * Limits a store that would otherwise read every job to this many of the newest, counted over all
   * consumers. The result may then have `isPartial`. Default: no limit.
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

/** The most jobs that an adapter lists in a status's `oldestOverdue`. */
export const MOST_OVERDUE_SHOWN = 10;

/** What an adapter's `status` is asked for. */
export interface StatusQuery {
  /** The consumer to report on, or undefined for all. */
  readonly consumer: string | undefined;
  /** How long past its `dueAt` an unfinished job must be to count as overdue. */
  readonly overdueAfterMs: number;
  /** Whether `versions`, and the counts of jobs that have ended, may be left out to save time. */
  readonly isBrief: boolean;
  /**
   * Allows the adapter to read only this many of the newest jobs. It may ignore this. If it does
   * leave older jobs out, it adds `isPartial: true` to each status.
   */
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

/** Helps an adapter to add up the status of each consumer. */
export class StatusSheet {
  readonly #tallies = new Map<string, Tally>();

  /** Returns the consumer's status for the adapter to fill in. All its counts start at zero. */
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

  /** Returns every status, sorted by the consumer's name. */
  byName(): ConsumerStatus[] {
    return [...this.#tallies.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
  }
}

/**
 * Adds each consumer's activity to its status. A consumer with pulses but no records gets a status
 * too.
 */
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
