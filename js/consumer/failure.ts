import { backoffMs } from '../backoff.js';
import { is, LeaseLostError, RateLimitedError, StoreError, TerminalError } from '../errors.js';
import type { RetryPolicy } from '../transport/delivery.js';

type Response =
  | { readonly action: 'dead-letter'; readonly reason: string; readonly pauseMs?: number }
  | { readonly action: 'retry' | 'wait'; readonly delayMs: number }
  | { readonly action: 'store-down' | 'lease-lost' };

/** A rate limit spends no attempt, so `Retry-After: 0` must not make a busy loop of it. */
const SHORTEST_WAIT_MS = 1_000;

/** What to do about a failed attempt. `ageMs` is the time since the job's first claim. */
export function respondTo(
  error: unknown,
  attempt: number,
  ageMs: number,
  retry: RetryPolicy,
): Response {
  const exhausted = { action: 'dead-letter', reason: 'RETRIES_EXHAUSTED' } as const;
  const backoff = backoffMs(attempt, retry);
  const isTooOld = ageMs >= retry.maxAgeMs;
  // The job itself may be the cause, as when the server ends its transaction for idling.
  if (is(error, StoreError)) return isTooOld ? exhausted : { action: 'store-down' };
  if (is(error, LeaseLostError)) return { action: 'lease-lost' };
  if (is(error, TerminalError)) return { action: 'dead-letter', reason: error.reason };
  if (is(error, RateLimitedError)) {
    const shortest = Math.min(retry.baseMs, SHORTEST_WAIT_MS);
    const delayMs = Math.max(error.retryAfterMs ?? backoff, shortest);
    if (ageMs + delayMs <= retry.maxAgeMs) return { action: 'wait', delayMs };
    // A wait that outlasts the job may be a provider's mistake: the others try again sooner.
    return { ...exhausted, pauseMs: Math.min(delayMs, retry.maxMs, retry.maxAgeMs) };
  }
  if (attempt >= retry.maxAttempts || isTooOld) return exhausted;
  return { action: 'retry', delayMs: Math.min(backoff, Math.ceil(retry.maxAgeMs - ageMs)) };
}
