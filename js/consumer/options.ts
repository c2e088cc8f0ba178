import { type Contract, tryDecodeForConsume } from '../index.js';
import { optionalFunction, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import type { RetryPolicy } from '../transport/delivery.js';
import type { AuditRecord } from './audit.js';
import type { JobContext } from './context.js';
import type { JobRecords } from './records.js';

/** What `postgresStore` returns. How a consumer talks to it is private to this package. */
export interface ConsumerStore {
  readonly '~records': unknown;
}

export interface ConsumerOptions<Message, Result> {
  /** Scopes the job records: under a new name, every job is new. */
  readonly name: string;
  /** It must have an `idempotencyKey`. */
  readonly contract: Contract<Message>;
  readonly store: ConsumerStore;
  handler(job: Message, ctx: JobContext): Result | Promise<Result>;
  /** Called for each claim and outcome. It is not awaited, and its failure changes no outcome. */
  readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
  readonly retry?: { readonly [K in keyof RetryPolicy]?: number | undefined } | undefined;
  /** How long a dead worker's job waits to be taken over. A live one renews it. Default 30 s. */
  readonly leaseMs?: number | undefined;
  /** How long one attempt may take. Default 10 minutes. */
  readonly timeoutMs?: number | undefined;
  /** For other content under a known key and version. Default `'dead-letter'`. */
  readonly onConflict?: 'dead-letter' | 'duplicate' | undefined;
}

export interface Settings extends Pick<ConsumerOptions<unknown, unknown>, 'handler' | 'onAudit'> {
  readonly name: string;
  readonly contract: Contract<unknown>;
  readonly records: JobRecords;
  readonly retry: RetryPolicy;
  readonly leaseMs: number;
  readonly timeoutMs: number;
  readonly ignoresConflicts: boolean;
}

/** A century: later dates are of no use, and far later ones overflow a timestamp. */
const LONGEST_SPAN_MS = 36_525 * 86_400_000;

export function resolveSettings(options: ConsumerOptions<unknown, unknown>): Settings {
  const {
    name,
    contract,
    store,
    handler,
    onAudit,
    retry,
    leaseMs,
    timeoutMs,
    onConflict,
    ...rest
  } = options;
  optionalObject(retry, 'retry', '{ maxAttempts: 5 }');
  const { maxAttempts, baseMs, maxMs, maxAgeMs, ...restOfRetry } = retry ?? {};
  refuseUnknown(rest, 'createConsumer');
  refuseUnknown(restOfRetry, 'retry');
  checkName(name, 'name');
  if (!contract?.idempotencyKey) {
    throw new TypeError('contract must be one with an idempotencyKey, which tells jobs apart.');
  }
  // Throws now for a lookalike, such as a parsed contract file, rather than for every message.
  tryDecodeForConsume('{}', contract);
  if (!store?.['~records']) throw new TypeError('store must come from postgresStore().');
  if (typeof handler !== 'function') throw new TypeError('handler must be a function.');
  optionalFunction(onAudit, 'onAudit');
  if (![undefined, 'dead-letter', 'duplicate'].includes(onConflict)) {
    throw new TypeError("onConflict must be 'dead-letter' or 'duplicate'.");
  }
  return {
    name,
    contract,
    records: store['~records'] as JobRecords,
    handler,
    onAudit,
    retry: Object.freeze({
      maxAttempts: wholeNumber(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
      baseMs: spanMs(baseMs ?? 5_000, 'retry.baseMs', 0),
      maxMs: spanMs(maxMs ?? 900_000, 'retry.maxMs', 0),
      maxAgeMs: spanMs(maxAgeMs ?? 86_400_000, 'retry.maxAgeMs', 1),
    }),
    leaseMs: wholeNumber(leaseMs ?? 30_000, 'leaseMs', 1),
    timeoutMs: wholeNumber(timeoutMs ?? 600_000, 'timeoutMs', 1),
    ignoresConflicts: onConflict === 'duplicate',
  };
}

/** A length of time that only the database counts, and so may be more than a timer takes. */
export function spanMs(value: unknown, what: string, min: number): number {
  return wholeNumber(value, what, min, LONGEST_SPAN_MS);
}

/** Names of consumers and steps are stored and compared as they are. */
export function checkName(value: unknown, what: string): void {
  if (typeof value !== 'string' || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value)) {
    throw new TypeError(`${what} must be a string of 1 to 200 printable characters.`);
  }
}
