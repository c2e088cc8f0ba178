// Decides whether a job runs now or waits out a pause, and tells the breakers how it has ended.
import type { DeferralReason, Outcome } from '../transport/delivery.js';
import type { JobFate } from './breaker.js';
import { summarize } from './failure.js';
import type { ValidMessage } from './message.js';
import type { Pause } from './pauses.js';
import type { ConsumerState } from './state.js';

export interface Candidate {
  readonly message: ValidMessage;
  /** `pause` is the one that a rate limit in this run is to set. */
  run(pause: Pause): Promise<Outcome>;
  defer(reason: DeferralReason, delayMs: number): Outcome;
  /** How the run has ended. */
  fate(): JobFate;
}

export function runUnlessPaused(state: ConsumerState, job: Candidate): Promise<Outcome> {
  const { settings, tenants, pause } = state;
  if (settings.tenant) {
    const tenant = tenantOf(state, job.message);
    return tenants.during(tenant, (ofTenant) => runForTenant(pause, job, tenant, ofTenant));
  }
  const deferred = deferIfAllArePaused(pause, job);
  if (deferred) return Promise.resolve(deferred);
  return runWatched(job, pause, pause.breaker?.watch(job.message.facts.key));
}

/** All jobs that have no tenant share the tenant ''. */
function tenantOf({ settings, warn }: ConsumerState, { job }: ValidMessage): string {
  try {
    return String(settings.tenant?.(job) ?? '');
  } catch (error) {
    warn('TENANT_FAILED', `tenant threw ${summarize(error).name}. The job runs without a tenant.`);
    return '';
  }
}

/**
 * A worker keeps fetching while one tenant is paused, so that tenant's jobs are deferred here. The
 * tenant's breaker counts failing jobs, and the consumer's counts failing tenants.
 */
async function runForTenant(
  ofAll: Pause,
  job: Candidate,
  tenant: string,
  pause: Pause,
): Promise<Outcome> {
  const { delivery, facts } = job.message;
  const [reason, pauseMs] = pauseOf(pause, true);
  if (pauseMs > 0) {
    const { rateLimit } = delivery;
    const delayMs = pause.placeInLine(pauseMs, rateLimit);
    // Under a rate limit, the lines of many tenants could use up all of it.
    return job.defer(reason, rateLimit ? ofAll.pace(delayMs, rateLimit) : delayMs);
  }
  const deferred = !ofAll.breaker?.isSearchingFor(tenant) && deferIfAllArePaused(ofAll, job);
  if (deferred) return deferred;
  const watchers = [pause.breaker?.watch(facts.key), ofAll.breaker?.watch(tenant)];
  return runWatched(job, pause, (fate) => {
    for (const tell of watchers) tell?.(fate);
  });
}

function deferIfAllArePaused(pause: Pause, job: Candidate): Outcome | undefined {
  const { delivery, letter } = job.message;
  const [reason, pauseMs] = pauseOf(pause, delivery.deferIfPaused || pause.breaker?.isSearching);
  if (pauseMs === 0) return undefined;
  if (delivery.rateLimit) pause.breaker?.countPassedJob(delivery.rateLimit);
  if (letter.router === undefined) return job.defer(reason, pauseMs);
  // A router's worker keeps fetching for the other types.
  return job.defer(reason, pause.pace(pauseMs, delivery.rateLimit));
}

async function runWatched(job: Candidate, pause: Pause, tell?: (fate: JobFate) => void) {
  const outcome = await job.run(pause);
  tell?.(job.fate());
  return outcome;
}

function pauseOf({ rateLimitedMs, breaker }: Pause, heedsBreaker = false) {
  if (rateLimitedMs > 0) return ['RATE_LIMITED', rateLimitedMs] as const;
  return ['PAUSED', (heedsBreaker && breaker?.remainingMs) || 0] as const;
}
