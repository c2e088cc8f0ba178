// A pulse is a heartbeat: a report on itself that each worker writes to the store every few
// seconds. This file combines the pulses into each consumer's activity.
import { PULSE_MS } from '../transport/supervisor.js';
import type { ErrorSummary } from './commands.js';

/** A worker whose last pulse is older than this counts as gone. */
const ALIVE_FOR_MS = 3.5 * PULSE_MS;
const SUPERSEDED_AFTER_MS = 600_000;
/** A consumer counts as failing only after this many attempts in a row have failed. */
export const FAILURES_IN_A_ROW = 3;

/**
 * The part of an adapter that keeps workers' heartbeats. For each id, it keeps the latest text and
 * the time at which that was written.
 */
export interface PulseRecords {
  /** Replaces the text for this id, and stamps it with the database's time. */
  put(id: string, text: string): Promise<void>;
  /** Returns every pulse, and the database's current time. Times are epoch milliseconds. */
  list(): Promise<{ now: number; pulses: { id: string; text: string; at: number }[] }>;
  remove(ids: readonly string[]): Promise<void>;
}

/**
 * Counts the attempts that failed with one error. The tally lapses at `until`, some minutes after
 * the last of those jobs was due again.
 */
export interface FailureTally {
  readonly error: ErrorSummary;
  readonly isRateLimit: boolean;
  count: number;
  since: number;
  lastAt: number;
  until: number;
}

/**
 * One process's report on one consumer. Its times are by that process's own clock, and `now` is
 * what that clock read when the report was made.
 */
export interface Pulse {
  readonly consumer: string;
  readonly worker: string;
  readonly now: number;
  /**
   * Absent if none of this package's workers drives the consumer. Missing pulses then mean nothing.
   */
  readonly life?: 'running' | 'stopped' | undefined;
  /** The names of a router's routes, which count as alive while the router is. */
  readonly routes: readonly string[];
  /** A route's router, which writes no pulse of its own unless a worker drives it. */
  readonly router?: string | undefined;
  /** How long the consumer keeps its jobs, if its workers prune them. */
  readonly jobsMs?: number | undefined;
  readonly isBreakerOpen: boolean;
  readonly rateLimitedUntil?: number | undefined;
  readonly pausedTenants: number;
  readonly completedAt?: number | undefined;
  /** The attempts that have failed since `completedAt`. */
  readonly streak?: { readonly count: number; readonly since: number } | undefined;
  readonly failures: readonly FailureTally[];
}

/** What a consumer may be doing. Later releases may add values. */
export const CONDITIONS = ['working', 'failing', 'paused', 'rate-limited', 'absent'] as const;
export type Condition = (typeof CONDITIONS)[number];

/** What is happening to a consumer now, as its workers have reported it in the last seconds. */
export interface Activity {
  /** The consumer's overall state. `absent` means that its workers have stopped or gone silent. */
  readonly condition: Condition;
  /** When the failures began. Present only while every attempt fails. */
  readonly failingSince?: Date;
  /** Recent failed attempts by error, the most frequent first. */
  readonly failures: readonly {
    readonly error: ErrorSummary;
    readonly count: number;
    readonly since: Date;
    readonly lastAt: Date;
  }[];
  readonly workers: {
    readonly alive: number;
    /** How many of the live workers are paused by their circuit breaker. */
    readonly paused: number;
    /** How many of the live workers are waiting for a rate limit to end. */
    readonly rateLimited: number;
    readonly lastSeenAt: Date;
  };
  /** The largest number of tenants whose jobs any one worker is holding back. */
  readonly pausedTenants: number;
}

/** A pulse, and when it was written by the store's clock. */
interface StoredPulse extends Pulse {
  readonly id: string;
  readonly at: number;
}

export async function readPulses(records: PulseRecords) {
  const { now, pulses } = await records.list();
  return {
    now,
    storedPulses: pulses.map(({ id, text, at }): StoredPulse => ({ ...JSON.parse(text), id, at })),
  };
}

const inStoreTime = ({ at, now }: StoredPulse, time = -Infinity) => at + time - now;

/**
 * Returns what the workers have reported: each consumer's activity by name, and a way to look up a
 * router's routes. A consumer that no worker has reported on is left out.
 */
export async function readReports(records: PulseRecords) {
  const { now, storedPulses } = await readPulses(records);
  const byConsumer = new Map<string, StoredPulse[]>();
  for (const pulse of storedPulses) {
    for (const name of [pulse.consumer, ...pulse.routes]) {
      if (!byConsumer.get(name)?.push(pulse)) byConsumer.set(name, [pulse]);
    }
  }
  return {
    activities: new Map([...byConsumer].map(([name, all]) => [name, activityOf(name, all, now)])),
    routesOf: (name: string) =>
      new Set(
        storedPulses.flatMap(({ consumer, router, routes }) =>
          consumer === name ? routes : router === name ? [consumer] : [],
        ),
      ),
  };
}

/** The activity that one process's pulse would show if no other process were running. */
export function ownActivity(pulse: Pulse): Activity {
  return activityOf(pulse.consumer, [{ ...pulse, id: '', at: pulse.now }], pulse.now);
}

function activityOf(consumer: string, all: readonly StoredPulse[], now: number): Activity {
  const workersOf = (pulses: readonly StoredPulse[]) => new Set(pulses.map(({ worker }) => worker));
  const stopped = workersOf(all.filter(({ life }) => life === 'stopped'));
  const alive = workersOf(
    all.filter((it) => it.at > now - ALIVE_FOR_MS && !stopped.has(it.worker)),
  );
  const own = all.filter((pulse) => pulse.consumer === consumer);
  const ofLiveWorkers = own.filter(({ worker }) => alive.has(worker));
  const paused = ofLiveWorkers.filter(({ isBreakerOpen }) => isBreakerOpen).length;
  const rateLimited = ofLiveWorkers.filter(
    (it) => inStoreTime(it, it.rateLimitedUntil) > now,
  ).length;
  const failures = own.flatMap((pulse) => currentFailures(pulse, now));
  const failingSince = failingSinceOf(own, now);
  const latest = all.reduce((a, b) => (b.at > a.at ? b : a));
  const hasOwnWorker = all.some(
    ({ worker, life }) => worker === latest.worker && life !== undefined,
  );

  function conditionOf(): Condition {
    if (alive.size === 0 && hasOwnWorker) return 'absent';
    if (rateLimited > 0) return 'rate-limited';
    if (paused > 0) return 'paused';
    if (failingSince === undefined) return 'working';
    const last = failures.reduce((a, b) => (b.lastAt > a.lastAt ? b : a));
    return last.isRateLimit ? 'rate-limited' : 'failing';
  }

  return {
    condition: conditionOf(),
    ...(failingSince !== undefined && { failingSince: new Date(failingSince) }),
    failures: byError(failures),
    workers: { alive: alive.size, paused, rateLimited, lastSeenAt: new Date(latest.at) },
    pausedTenants: Math.max(0, ...ofLiveWorkers.map(({ pausedTenants }) => pausedTenants)),
  };
}

/** The pulse's failures that have not lapsed, with their times converted to the store's clock. */
function currentFailures(pulse: StoredPulse, now: number): FailureTally[] {
  return pulse.failures.flatMap((tally) => {
    const [since, lastAt, until] = [tally.since, tally.lastAt, tally.until].map((time) =>
      inStoreTime(pulse, time),
    );
    return until > now ? { ...tally, since, lastAt, until } : [];
  });
}

/**
 * One worker may fail for a reason of its own. So the consumer does not count as failing if another
 * worker has completed a job since the failures began.
 */
function failingSinceOf(pulses: readonly StoredPulse[], now: number): number | undefined {
  const streaks = pulses.flatMap((pulse) =>
    pulse.streak && currentFailures(pulse, now).length > 0
      ? { count: pulse.streak.count, since: inStoreTime(pulse, pulse.streak.since) }
      : [],
  );
  if (streaks.reduce((sum, { count }) => sum + count, 0) < FAILURES_IN_A_ROW) return undefined;
  const since = Math.min(...streaks.map((streak) => streak.since));
  const completedAt = (pulse: StoredPulse) => inStoreTime(pulse, pulse.completedAt);
  if (pulses.some((pulse) => !pulse.streak && completedAt(pulse) > since)) return undefined;
  return Math.max(since, ...pulses.map(completedAt));
}

function byError(tallies: readonly FailureTally[]): Activity['failures'] {
  const groups = new Map<string, FailureTally[]>();
  for (const tally of tallies) {
    const name = JSON.stringify(tally.error);
    groups.set(name, [...(groups.get(name) ?? []), tally]);
  }
  const sums = Array.from(groups.values(), (group) => ({
    error: group[0].error,
    count: group.reduce((sum, { count }) => sum + count, 0),
    since: new Date(Math.min(...group.map(({ since }) => since))),
    lastAt: new Date(Math.max(...group.map(({ lastAt }) => lastAt))),
  }));
  return sums.sort((a, b) => b.count - a.count);
}

/**
 * Removes outdated pulses. Each consumer's latest pulse stays for `keptMs`, so that the consumer
 * can still be shown as absent.
 */
export async function sweepPulses(records: PulseRecords, keptMs = Infinity): Promise<void> {
  const { now, storedPulses } = await readPulses(records);
  const latest = new Map(
    storedPulses.toSorted((a, b) => a.at - b.at).map((it) => [it.consumer, it]),
  );
  const isSpent = (pulse: StoredPulse) =>
    latest.get(pulse.consumer) === pulse
      ? pulse.at < now - Math.max(keptMs, SUPERSEDED_AFTER_MS)
      : pulse.at < now - SUPERSEDED_AFTER_MS && currentFailures(pulse, now).length === 0;
  const ids = storedPulses.filter(isSpent).map(({ id }) => id);
  if (ids.length > 0) await records.remove(ids);
}

const SWEEP_EVERY_MS = 3_600_000;

/** The type of a store's '~leavePulse', which writes one pulse. */
export type LeavePulse = (pulse: Pulse) => Promise<void>;

export function pulseWriter(records: PulseRecords): LeavePulse {
  let sweptAt = Number.NEGATIVE_INFINITY;
  return async (pulse) => {
    await records.put(JSON.stringify([pulse.consumer, pulse.worker]), JSON.stringify(pulse));
    if (Math.abs(pulse.now - sweptAt) < SWEEP_EVERY_MS) return;
    sweptAt = pulse.now;
    await sweepPulses(records);
  };
}
