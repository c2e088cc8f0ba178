// Decides what a thrown error means for its job, and what may be recorded about the error.
import { backoffMs } from '../backoff.js';
import { shareAcrossCopies } from '../brand.js';
import {
  is,
  isCode,
  LeaseLostError,
  RateLimitedError,
  RetryableError,
  SnoozeError,
  StoreError,
  TerminalError,
  WorkerStoppedError,
} from '../errors.js';
import type { ErrorSummary } from '../store/commands.js';
import type { Claimed } from '../store/records.js';
import type { DeferralReason, MessageControl } from '../transport/delivery.js';
import type { ConsumerSettings } from './options.js';

type Response =
  | { readonly action: 'dead-letter'; readonly reason: string; readonly pauseMs?: number }
  | { readonly action: 'retry' | 'store-down'; readonly delayMs: number }
  | { readonly action: 'defer'; readonly reason: DeferralReason; readonly delayMs: number }
  | { readonly action: 'lease-lost' };

/** An attempt cannot start, because this process is still running the job's previous attempt. */
export class StillRunningError extends Error {
  override readonly name = 'StillRunningError';

  constructor() {
    super('The handler of an earlier attempt has timed out, and has not returned.');
  }
}
shareAcrossCopies(StillRunningError, 'StillRunningError');

/**
 * A rate limit uses up no attempt, so without a minimum `Retry-After: 0` would cause a busy loop.
 */
const SHORTEST_WAIT_MS = 1_000;
/** PostgreSQL's serialization failure, and Prisma's code for it. */
const SERIALIZATION_FAILURE_CODES = ['40001', 'P2034'];
const FIRST_WAIT_AFTER_RACE_MS = 100;

export function respondTo(
  error: unknown,
  { attempt, deferrals, ageMs }: Claimed,
  { retry, clock, isTerminal }: ConsumerSettings,
  { hasTransacted, control }: { hasTransacted: boolean; control: MessageControl | undefined },
): Response {
  const exhausted = { action: 'dead-letter', reason: 'RETRIES_EXHAUSTED' } as const;
  const backoff = (failures: number) => backoffMs(failures, retry, clock.random);
  const isTooOld = ageMs >= retry.maxAgeMs;
  const defer = (reason: DeferralReason, delayMs: number) =>
    ({ action: 'defer', reason, delayMs }) as const;
  const snoozeMs = is(error, SnoozeError) ? error.delayMs : control?.postponedMs(error);
  if (snoozeMs !== undefined) return defer('SNOOZED', snoozeMs);
  if (is(error, WorkerStoppedError)) return defer('WORKER_STOPPED', 0);
  if (is(error, StillRunningError)) {
    return isTooOld ? exhausted : defer('IN_PROGRESS', Math.max(backoff(deferrals + 1), 1));
  }
  // `maxAgeMs` applies, since the job itself may cause the error, as by idling in a transaction.
  if (is(error, StoreError)) {
    return isTooOld ? exhausted : { action: 'store-down', delayMs: backoff(attempt + deferrals) };
  }
  if (is(error, LeaseLostError)) return { action: 'lease-lost' };
  if (is(error, TerminalError)) return { action: 'dead-letter', reason: error.reason };
  if (is(error, RateLimitedError)) {
    const shortest = Math.min(retry.baseMs, SHORTEST_WAIT_MS);
    const delayMs = Math.max(error.retryAfterMs ?? backoff(attempt + deferrals), shortest);
    if (ageMs + delayMs <= retry.maxAgeMs) return defer('RATE_LIMITED', delayMs);
    return { ...exhausted, pauseMs: Math.min(delayMs, retry.maxMs, retry.maxAgeMs) };
  }
  // The transaction may have conflicted with the store's own writes, so no attempt is used up.
  if (
    hasTransacted &&
    !isTooOld &&
    collectFromCauses(error, isSerializationFailure).includes(true)
  ) {
    const policy = { baseMs: Math.min(retry.baseMs, FIRST_WAIT_AFTER_RACE_MS), maxMs: retry.maxMs };
    return defer('SERIALIZATION_FAILURE', backoffMs(deferrals + 1, policy, clock.random));
  }
  const finalTests = [isUnrecoverable, control?.isFinal, isTerminal];
  if (!is(error, RetryableError) && finalTests.some((test) => holds(test, error))) {
    return { action: 'dead-letter', reason: 'TERMINAL_ERROR' };
  }
  if (attempt >= retry.maxAttempts || isTooOld) return exhausted;
  const askedMs = is(error, RetryableError) ? error.delayMs : undefined;
  const delayMs = askedMs ?? Math.min(backoff(attempt), Math.ceil(retry.maxAgeMs - ageMs));
  return { action: 'retry', delayMs };
}

/** Prisma gives a raw query's errors one code of its own, and keeps the SQLSTATE further in. */
function isSerializationFailure(error: unknown): boolean {
  const { code, originalCode, meta } = Object(error);
  const codes = [code, originalCode, meta?.code, meta?.driverAdapterError?.cause?.originalCode];
  return codes.some((it) => SERIALIZATION_FAILURE_CODES.includes(it));
}

/**
 * Calls a user's predicate on an error. A predicate that throws or returns a promise counts as
 * false.
 */
export function holds(test: ((error: unknown) => unknown) | undefined, error: unknown): boolean {
  try {
    const answer = test?.(error);
    if (!(answer instanceof Promise)) return Boolean(answer);
    answer.catch(() => {});
    return false;
  } catch {
    return false;
  }
}

/**
 * Recognizes BullMQ's UnrecoverableError. As BullMQ does, it accepts the error's name or its class.
 */
function isUnrecoverable(error: unknown): boolean {
  if (Object(error).name === 'UnrecoverableError') return true;
  let type = Object(error).constructor;
  while (type && type.name !== 'UnrecoverableError') type = Object.getPrototypeOf(type);
  return Boolean(type);
}

/** Accepts anything that can be thrown, including a revoked proxy. */
export function summarize(thrown: unknown): ErrorSummary {
  try {
    if (typeof thrown !== 'object' || thrown === null) return { name: typeof thrown };
    const { name } = thrown as { name?: unknown };
    const names = thrown instanceof Error && name !== 'Error' ? [name] : [];
    const [code] = collectFromCauses(thrown, codeOf);
    const [httpStatus] = collectFromCauses(thrown, httpStatusOf);
    return {
      name: [...names, thrown.constructor?.name].find(isCode) ?? 'Object',
      ...(code && { code }),
      ...(httpStatus && { httpStatus }),
    };
  } catch {
    return { name: 'Object' };
  }
}

/** Words an error for a log, in which its message must not appear. */
export function nameAndCodeOf(thrown: unknown): string {
  const { name, code } = summarize(thrown);
  return code ? `${name} ${code}` : name;
}

/**
 * Joins the messages of an error and its first causes. They may quote the payload, so the text is
 * only for a dead letter.
 */
export function explain(thrown: unknown): string {
  const messageOf = (link: unknown) => String(Object(link).message ?? link).slice(0, 1000);
  return collectFromCauses(thrown, messageOf, '(unreadable)').join(' Caused by: ');
}

/** Joins the stacks of an error and its first causes. This text too is only for a dead letter. */
export function stackOf(thrown: unknown): string | undefined {
  const stacks = collectFromCauses(thrown, (link) => {
    const { stack } = Object(link);
    if (typeof stack !== 'string') return undefined;
    // Keep the end, where the frames are. The message before them may be a provider's whole
    // response.
    return stack.length > 4000 ? `${stack.slice(0, 1000)} [...] ${stack.slice(-3000)}` : stack;
  });
  return stacks.join('\nCaused by: ') || undefined;
}

const MOST_CAUSES = 4;

/** Collects what `read` finds in an error and its first causes. Any of their getters may throw. */
function collectFromCauses<T>(
  thrown: unknown,
  read: (link: unknown) => T | undefined,
  unreadable?: T,
): T[] {
  const found: (T | undefined)[] = [];
  try {
    for (let link = thrown; link !== undefined && found.length < MOST_CAUSES; ) {
      found.push(read(link));
      link = Object(link).cause;
    }
  } catch {
    found.push(unreadable);
  }
  return found.filter((value) => value !== undefined);
}

function codeOf(error: unknown): string | undefined {
  // A DOMException's code is an obsolete number for its name.
  if (error instanceof DOMException) return undefined;
  const { code, responseCode } = Object(error);
  // Nodemailer's code says only which command failed, and the server's reply says why.
  if (isCode(code) && Number.isInteger(responseCode)) return `${code}-${responseCode}`.slice(0, 64);
  return [typeof code === 'number' ? String(code) : code].find(isCode);
}

/**
 * Looks where fetch, Node's http, axios, got and the AWS SDK put the status. Values below 300 are
 * ignored, because they may be a process's exit status.
 */
function httpStatusOf(error: unknown): number | undefined {
  const { status, statusCode, response, $metadata } = Object(error);
  const ofResponse = [response?.status, response?.statusCode, $metadata?.httpStatusCode];
  return [status, statusCode, ...ofResponse].find(
    (value) => Number.isInteger(value) && value >= 300 && value < 600,
  );
}
