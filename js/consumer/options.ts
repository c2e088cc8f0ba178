import { bindingOf } from '../boundary/contract/contract.js';
import { checkEnvelope, type Envelope } from '../boundary/envelope.js';
import type { Clock } from '../clock.js';
import type { Contract } from '../index.js';
import {
  checkName,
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

/** What a consumer and a router both take. */
export interface CommonOptions {
  /** Scopes the job records: under a new name, every job is new. */
  readonly name: string;
  readonly store: ConsumerStore;
  /** What messages arrive in. The contract and its size limit are for the message inside. */
  readonly envelope?: Envelope | undefined;
  /** Where to fetch the message behind a pointer: the same as the producer's. Default: no pointer is followed. */
  readonly offload?: Offload | undefined;
  /** Called for each claim and outcome. It is not awaited, and its failure changes no outcome. */
  readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
  /**
   * Given what a handler or the store threw, or why a message was refused, with the audit record of
   * the outcome. The error may quote the payload. It is not awaited, and changes no outcome.
   */
  readonly onError?: ((error: unknown, info: AuditRecord) => unknown) | undefined;
  /**
   * Has the store pruned about once an hour, by one of all the workers that have this option. It
   * takes what `store.prune` does. Default false.
   */
  readonly prune?: boolean | Retention | undefined;
}

export interface ConsumerOptions<Message, Result> extends CommonOptions, JobOptions<Message> {
  /** Without an `idempotencyKey` or a `key`, each publish is one job. */
  readonly contract: Contract<Message, string, unknown>;
  handler(job: Message, ctx: JobContext): Result | Promise<Result>;
}

/** How one kind of job is run. */
export interface JobOptions<Message> {
  /**
   * The JSON values that tell this job from others, in place of the contract's `idempotencyKey`. It
   * gets the message as it was sent, before `parse` and `upgrade`.
   */
  // biome-ignore lint/suspicious/noExplicitAny: it is of any version, and may have been refused.
  readonly key?: ((message: any, delivery: Delivery) => readonly unknown[]) | undefined;
  /** Says whose job this is. A rate limit or an open breaker then pauses that tenant's jobs alone. */
  tenant?(message: Message): string | undefined;
  /** Says which errors no retry can cure. Their jobs are dead-lettered as `TERMINAL_ERROR`. */
  readonly isTerminal?: ((error: unknown) => boolean) | undefined;
  /** Whether `ready()` pauses once ten different jobs in a row have failed. Default true. */
  readonly breaker?: boolean | undefined;
  readonly retry?: { readonly [K in keyof RetryPolicy]?: number | undefined } | undefined;
  /** How long a dead worker's job waits to be taken over. A live one renews it. Default 30 s. */
  readonly leaseMs?: number | undefined;
  /** How long one attempt may take. It may be `Infinity`. Default 10 minutes. */
  readonly timeoutMs?: number | undefined;
  /** For other content under a known key and version. Default `'dead-letter'`. */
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
  if (!store?.['~records']) {
    throw new TypeError(
      'store must come from postgresStore(), redisStore(), memoryStore() or createStore().',
    );
  }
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
  // Throws now for a lookalike, such as a parsed contract file, rather than for every message.
  bindingOf(contract);
  return { ...settings, contract };
}

/** All but the contract, which a catalog compiles only when it is needed. */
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
    maxAgeMs: spanMs(maxAgeMs ?? 86_400_000, 'retry.maxAgeMs', 1),
  });
}

export interface Pruning {
  readonly retention: Retention;
  readonly run: PruneInTurn;
}
