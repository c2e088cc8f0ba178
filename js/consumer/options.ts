import { bindingOf } from '../boundary/contract/contract.js';
import { checkEnvelope, type Envelope } from '../boundary/envelope.js';
import type { Clock } from '../clock.js';
import type { Contract } from '../index.js';
import {
  checkName,
  checkStore,
  optionalFunction,
  optionalObject,
  refuseUnknown,
  spanMs,
  wholeNumber,
} from '../options.js';
import type { AuditRecord } from '../store/audit.js';
import { type Offload, type Offloader, offloaderOf } from '../store/offloads.js';
import { checkRetention, type Retention } from '../store/pruning.js';
import type { LeavePulse } from '../store/pulses.js';
import type { JobRecords } from '../store/records.js';
import type { ConsumerStore } from '../store/store.js';
import type { PruneInTurn } from '../store/upkeep.js';
import type { Delivery, RetryPolicy } from '../transport/delivery.js';
import type { JobContext } from './context.js';

export const DEFAULT_MAX_AGE_MS = 86_400_000;

/** The options that a consumer and a router share. */
export interface CommonOptions {
  /**
   * The name under which jobs are recorded. Keep it stable: under a new name, every job counts as
   * new.
   */
  readonly name: string;
  /** Where jobs and dead letters are recorded. All workers of one queue must share it. */
  readonly store: ConsumerStore;
  /**
   * The envelope that messages arrive in. The contract and its size limit apply to the message
   * inside. Default: none.
   */
  readonly envelope?: Envelope | undefined;
  /**
   * Where to fetch offloaded messages from. Use the same place as the producer. Default: a pointer
   * is not followed, and is checked as if it were the message.
   */
  readonly offload?: Offload | undefined;
  /**
   * Called for each claim and each outcome. It is not awaited, and if it fails no outcome changes.
   */
  readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
  /**
   * Called with the error that a handler or the store threw, or that refused a message, and with
   * the outcome's audit record. The error may quote the payload. It is not awaited, and changes no
   * outcome.
   */
  readonly onError?: ((error: unknown, info: AuditRecord) => unknown) | undefined;
  /**
   * Prunes this consumer's records about once an hour, or this router's and its routes'. Pass
   * `true` for the default retention, or the options of `store.prune`. Default false.
   */
  readonly prune?: boolean | Retention | undefined;
}

/** The options of `createConsumer`. */
export interface ConsumerOptions<Message, Result> extends CommonOptions, JobOptions<Message> {
  /**
   * The contract that every message must meet. If it has no `idempotencyKey` and you give no `key`,
   * each publish is a separate job.
   */
  readonly contract: Contract<Message, string, unknown>;
  /**
   * Runs one job. Its return value is recorded as the job's result, and a throw fails the attempt.
   */
  handler(job: Message, ctx: JobContext): Result | Promise<Result>;
}

/** How one kind of job is run. */
export interface JobOptions<Message> {
  /**
   * Returns the JSON values that identify a job. It gets the message as it was sent, before `parse`
   * and `upgrade`. Default: the fields of the contract's `idempotencyKey`.
   */
  // biome-ignore lint/suspicious/noExplicitAny: it is of any version, and may have been refused.
  readonly key?: ((message: any, delivery: Delivery) => readonly unknown[]) | undefined;
  /**
   * Returns the tenant that a job belongs to. A rate limit or an open circuit breaker then pauses
   * only that tenant's jobs. Default: a pause applies to all of the consumer's jobs.
   */
  tenant?(message: Message): string | undefined;
  /**
   * Returns true for an error that no retry can fix. The job is then dead-lettered at once, as
   * `TERMINAL_ERROR`. Default: only a TerminalError or BullMQ's UnrecoverableError is terminal.
   */
  readonly isTerminal?: ((error: unknown) => boolean) | undefined;
  /**
   * Turns on the circuit breaker, which makes `ready()` wait once ten different jobs in a row have
   * failed. An outage then uses up the attempts of only a few jobs. Default true.
   */
  readonly breaker?: boolean | undefined;
  /**
   * How often and how soon a failed job is retried before it is dead-lettered. Default: 12 attempts
   * within 24 hours, with waits that double from 5 s to 15 minutes.
   */
  readonly retry?: { readonly [K in keyof RetryPolicy]?: number | undefined } | undefined;
  /**
   * How long a dead worker's job waits before another worker takes it over. A live worker renews
   * its lease, so this does not limit how long a job may run. Default 30 s.
   */
  readonly leaseMs?: number | undefined;
  /**
   * How long one attempt may take. After that, `ctx.signal` aborts and the attempt fails. It may be
   * `Infinity`. Default 10 minutes.
   */
  readonly timeoutMs?: number | undefined;
  /**
   * What to do with a message that has a known job's key and version, but different content. The
   * default, `'dead-letter'`, stores it as `KEY_CONFLICT`. `'duplicate'` treats it as the same job.
   */
  readonly onConflict?: 'dead-letter' | 'duplicate' | undefined;
}

type AnyOptions = ConsumerOptions<unknown, unknown>;

export interface CommonSettings extends Omit<CommonOptions, 'store' | 'prune' | 'offload'> {
  readonly offloader: Offloader | undefined;
  readonly records: JobRecords;
  readonly pruning: Pruning | undefined;
  readonly leavePulse: LeavePulse | undefined;
}

export interface ConsumerSettings
  extends CommonSettings,
    Pick<AnyOptions, 'contract' | 'handler' | 'key' | 'tenant' | 'isTerminal'> {
  readonly clock: Clock;
  readonly retry: RetryPolicy;
  readonly leaseMs: number;
  readonly timeoutMs: number;
  readonly hasBreaker: boolean;
  readonly ignoresConflicts: boolean;
}

export function commonSettings(options: CommonOptions, call: string): CommonSettings {
  const { name, store, envelope, offload, onAudit, onError, prune = false, ...rest } = options;
  refuseUnknown(rest, call);
  checkName(name, 'name');
  checkStore(store);
  optionalFunction(onAudit, 'onAudit');
  optionalFunction(onError, 'onError');
  const layers = envelope === undefined ? undefined : checkEnvelope(envelope);
  if (typeof prune !== 'boolean')
    optionalObject(prune, 'prune, unless it is true or false,', '{ jobsMs: 86_400_000 }');
  const pruning = prune
    ? {
        retention: checkRetention({ offload, ...Object(prune) }),
        run: Object(store)['~pruneInTurn'],
      }
    : undefined;
  const records = store['~records'] as JobRecords;
  const leavePulse = Object(store)['~leavePulse'];
  const offloader = offloaderOf(offload);
  return { name, records, envelope: layers, offloader, onAudit, onError, pruning, leavePulse };
}

export function consumerSettings(
  { contract, ...options }: AnyOptions,
  clock: Clock,
): ConsumerSettings {
  const settings = routeSettings(options, clock, 'createConsumer');
  // Throws now, rather than for each message, if this only looks like a contract, as a parsed file
  // does.
  bindingOf(contract);
  return { ...settings, contract };
}

/** Returns every setting but the contract, which a catalog compiles only when it is needed. */
export function routeSettings(
  options: Omit<AnyOptions, 'contract'>,
  clock: Clock,
  call: string,
): Omit<ConsumerSettings, 'contract'> {
  const { handler, key, tenant, isTerminal, breaker = true, ...others } = options;
  const { retry, leaseMs, timeoutMs, onConflict, ...common } = others;
  const settings = commonSettings(common, call);
  optionalFunction(key, 'key');
  optionalFunction(tenant, 'tenant');
  if (typeof handler !== 'function') throw new TypeError('handler must be a function.');
  optionalFunction(isTerminal, 'isTerminal');
  if (typeof breaker !== 'boolean') throw new TypeError('breaker must be true or false.');
  if (![undefined, 'dead-letter', 'duplicate'].includes(onConflict)) {
    throw new TypeError("onConflict must be 'dead-letter' or 'duplicate'.");
  }
  return {
    ...settings,
    handler,
    key,
    tenant,
    isTerminal,
    clock,
    retry: retryPolicy(retry),
    leaseMs: wholeNumber(leaseMs ?? 30_000, 'leaseMs', 1),
    timeoutMs: checkTimeout(timeoutMs ?? 600_000),
    hasBreaker: breaker,
    ignoresConflicts: onConflict === 'duplicate',
  };
}

export function checkTimeout(timeoutMs: unknown): number {
  return timeoutMs === Infinity ? Infinity : wholeNumber(timeoutMs, 'timeoutMs', 1);
}

function retryPolicy(retry: AnyOptions['retry']): RetryPolicy {
  optionalObject(retry, 'retry', '{ maxAttempts: 5 }');
  const { maxAttempts, baseMs, maxMs, maxAgeMs, ...rest } = retry ?? {};
  refuseUnknown(rest, 'retry');
  return Object.freeze({
    maxAttempts: wholeNumber(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
    baseMs: spanMs(baseMs ?? 5_000, 'retry.baseMs', 0),
    maxMs: spanMs(maxMs ?? 900_000, 'retry.maxMs', 0),
    maxAgeMs: spanMs(maxAgeMs ?? DEFAULT_MAX_AGE_MS, 'retry.maxAgeMs', 1),
  });
}

export interface Pruning {
  readonly retention: Retention;
  readonly run: PruneInTurn;
}
