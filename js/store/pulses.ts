// What workers say of themselves every few seconds, and what that adds up to for each consumer.
import { PULSE_MS } from '../transport/supervisor.js';
import type { ErrorSummary } from './commands.js';

/** A worker that has missed this many is taken for gone. */
const ALIVE_FOR_MS = 3.5 * PULSE_MS;
const SUPERSEDED_AFTER_MS = 600_000;
/** Fewer failed attempts in a row say little. */
export const FAILURES_IN_A_ROW = 3;

/** A store keeps the last text for each id, and the time of its writing. */
export interface PulseRecords {
  put(id: string, text: string): Promise<void>;
  list(): Promise<{ now: number; pulses: { id: string; text: string; at: number }[] }>;
  remove(ids: readonly string[]): Promise<void>;
}

/** Attempts that have failed with one error. They count until the last of them is well past due. */
export interface FailureTally {
  readonly error: ErrorSummary;
  readonly isRateLimit: boolean;
  count: number;
  since: number;
  lastAt: number;
  until: number;
}

/** One process's account of one consumer. Its times are by that process's clock, which read `now`. */
export interface Pulse {
  readonly consumer: string;
  readonly worker: string;
  readonly now: number;
  /** Absent if no worker of ours drives the consumer, so that silence means nothing. */
  readonly life?: 'running' | 'stopped' | undefined;
  /** A router's life is also its routes'. */
  readonly routes: readonly string[];
  readonly isBreakerOpen: boolean;
  readonly rateLimitedUntil?: number | undefined;
  readonly pausedTenants: number;
  readonly completedAt?: number | undefined;
  /** The attempts that have failed since then. */
  readonly streak?: { readonly count: number; readonly since: number } | undefined;
  readonly failures: readonly FailureTally[];
}

/** This list may gain members. */
export const CONDITIONS = ['working', 'failing', 'paused', 'rate-limited', 'absent'] as const;
export type Condition = (typeof CONDITIONS)[number];

/** What is happening to a consumer now, as its workers have reported it in the last seconds. */
export interface Activity {
  readonly condition: Condition;
  /** Present while every attempt fails. */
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
    /** Of those, how many are paused by their breaker, and how many wait out a rate limit. */
    readonly paused: number;
    readonly rateLimited: number;
    readonly lastSeenAt: Date;
  };
  /** The most that any one worker holds back. */
  readonly pausedTenants: number;
}

/** A pulse, and when it was written by the store's clock. */
interface Heard extends Pulse {
  readonly id: string;
  readonly at: number;
}

async function hear(records: PulseRecords) {
  const { now, pulses } = await records.list();
  return { now, heard: pulses.map(({ id, text, at }): Heard => ({ ...JSON.parse(text), id, at })) };
}

const inStoreTime = ({ at, now }: Heard, time = -Infinity) => at + time - now;

/** By consumer. One that no worker has reported on is left out. */
export async function activities(records: PulseRecords): Promise<Map<string, Activity>> {
  const { now, heard } = await hear(records);
  const byConsumer = new Map<string, Heard[]>();
  for (const pulse of heard) {
    for (const name of [pulse.consumer, ...pulse.routes]) {
      if (!byConsumer.get(name)?.push(pulse)) byConsumer.set(name, [pulse]);
    }
  }
  return new Map([...byConsumer].map(([name, pulses]) => [name, activityOf(name, pulses, now)]));
}

/** What one process would show if it were the only one. */
export function ownActivity(pulse: Pulse): Activity {
  return activityOf(pulse.consumer, [{ ...pulse, id: '', at: pulse.now }], pulse.now);
}

function activityOf(consumer: string, all: readonly Heard[], now: number): Activity {
  const workersOf = (pulses: readonly Heard[]) => new Set(pulses.map(({ worker }) => worker));
  const stopped = workersOf(all.filter(({ life }) => life === 'stopped'));
  const alive = workersOf(
    all.filter((it) => it.at > now - ALIVE_FOR_MS && !stopped.has(it.worker)),
  );
  const own = all.filter((pulse) => pulse.consumer === consumer);
  const ofLiving = own.filter(({ worker }) => alive.has(worker));
  const paused = ofLiving.filter(({ isBreakerOpen }) => isBreakerOpen).length;
  const rateLimited = ofLiving.filter((it) => inStoreTime(it, it.rateLimitedUntil) > now).length;
  const failures = own.flatMap((pulse) => currentFailures(pulse, now));
  const failingSince = failingSinceOf(own, now);
  const latest = all.reduce((a, b) => (b.at > a.at ? b : a));
  const isWatched = all.some(({ worker, life }) => worker === latest.worker && life !== undefined);

  function conditionOf(): Condition {
    if (alive.size === 0 && isWatched) return 'absent';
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
    pausedTenants: Math.max(0, ...ofLiving.map(({ pausedTenants }) => pausedTenants)),
  };
}

/** In the store's time. */
function currentFailures(pulse: Heard, now: number): FailureTally[] {
  return pulse.failures.flatMap((tally) => {
    const [since, lastAt, until] = [tally.since, tally.lastAt, tally.until].map((time) =>
      inStoreTime(pulse, time),
    );
    return until > now ? { ...tally, since, lastAt, until } : [];
  });
}

/** One worker may fail for a cause of its own, so any that has completed a job meanwhile ends it. */
function failingSinceOf(pulses: readonly Heard[], now: number): number | undefined {
  const streaks = pulses.flatMap((pulse) =>
    pulse.streak && currentFailures(pulse, now).length > 0
      ? { count: pulse.streak.count, since: inStoreTime(pulse, pulse.streak.since) }
      : [],
  );
  if (streaks.reduce((sum, { count }) => sum + count, 0) < FAILURES_IN_A_ROW) return undefined;
  const since = Math.min(...streaks.map((streak) => streak.since));
  const completedAt = (pulse: Heard) => inStoreTime(pulse, pulse.completedAt);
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

/** Removes the pulses that say nothing any more. A consumer's last one stays for `keptMs`, to show that it is absent. */
export async function sweepPulses(records: PulseRecords, keptMs = Infinity): Promise<void> {
  const { now, heard } = await hear(records);
  const latest = new Map(heard.toSorted((a, b) => a.at - b.at).map((it) => [it.consumer, it]));
  const isSpent = (pulse: Heard) =>
    latest.get(pulse.consumer) === pulse
      ? pulse.at < now - Math.max(keptMs, SUPERSEDED_AFTER_MS)
      : pulse.at < now - SUPERSEDED_AFTER_MS && currentFailures(pulse, now).length === 0;
  const ids = heard.filter(isSpent).map(({ id }) => id);
  if (ids.length > 0) await records.remove(ids);
}

const SWEEP_EVERY_MS = 3_600_000;

/** What a store has as '~leavePulse'. */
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
