// What a worker and a consumer say to each other: a delivery goes in, and an outcome comes back.
import type { Contract, MessageBody } from '../index.js';
import type { BrokerOptions } from './transport.js';

/** What the broker knows about one delivery. */
export interface Delivery {
  /** The broker's id for the message, kept in the audit trail. */
  readonly messageId?: string | undefined;
  /**
   * Identifies one publish, and is the same in every copy of its message. A message that has no key
   * uses this as its job's key. Default: `messageId`, with `enqueuedAt` and `destination`.
   */
  readonly publishId?: string | undefined;
  /** When the broker took the message, for the queue age metric. A number is epoch milliseconds. */
  readonly enqueuedAt?: Date | number | undefined;
  /**
   * When the message was first published, in epoch milliseconds. A message that was published
   * before its subject was erased is not run. Default: `enqueuedAt`.
   */
  readonly publishedAt?: number | undefined;
  /** The producer's propagation headers, such as `traceparent`. The span links to them. */
  readonly traceContext?: Readonly<Record<string, unknown>> | undefined;
  /** OpenTelemetry's `messaging.system`, such as `rabbitmq` or `aws_sqs`. */
  readonly system?: string | undefined;
  /** The queue's name. */
  readonly destination?: string | undefined;
  /**
   * The job type, by which a router picks a handler: BullMQ's job name, AMQP's `type` or the SQS
   * attribute `type`.
   */
  readonly type?: string | undefined;
  /** The broker client's own message, such as BullMQ's `Job`. */
  readonly native?: unknown;
  /**
   * Names one run of a job that is sent again and again with the same body, such as a scheduler's
   * tick. It is part of the job's key, so each run is a job of its own.
   */
  readonly occurrence?: string | undefined;
  /** On a redriven message, the `jobKey` that it was sent with. It overrides any other key. */
  readonly jobKey?: string | undefined;
  /** Kept with a dead letter, and given back to the transport when the letter is redriven. */
  readonly redriveOptions?: BrokerOptions | undefined;
  /**
   * If true, a delivery that arrives while the circuit breaker is open is deferred as `PAUSED`,
   * rather than run. Default false.
   */
  readonly deferIfPaused?: boolean | undefined;
  /** When this signal aborts, so does `ctx.signal`. */
  readonly signal?: AbortSignal | undefined;
  /**
   * Called if the outcome is decided before the handler has returned, as after a timeout. Keep
   * counting the handler toward your concurrency limit until `ended` resolves.
   */
  readonly onLeftRunning?: ((ended: Promise<void>) => void) | undefined;
  /** @internal The worker's rate limit, against which a deferral counts just as a job does. */
  readonly rateLimit?: { readonly max: number; readonly perMs: number } | undefined;
  /** @internal Whether `messageId` is never used again, and stays the same in another queue. */
  readonly hasUniqueId?: boolean | undefined;
  /** @internal */
  readonly control?: MessageControl | undefined;
}

/** For a broker whose handlers may themselves edit or postpone their message. */
export interface MessageControl {
  /** Identifies this broker message. A copy of the message has a different identity. */
  readonly identity: string;
  /** Extra members for the handler's `ctx`. */
  readonly context: object;
  /** Whether another job waits for this very message, so that a redrive must resume it too. */
  readonly isAwaited: boolean;
  /** The text that the handler has saved in place of the message's body, if any. */
  readonly savedBody: string | undefined;
  /** If this error means that the handler has requeued its message, returns the longest delay. */
  postponedMs(error: unknown): number | undefined;
  /** Whether this error is the broker's own way to say that no retry can help. */
  isFinal?(error: unknown): boolean;
}

/** Why a message was deferred, which uses up no attempt. Later releases may add values. */
export type DeferralReason =
  | 'IN_PROGRESS'
  | 'NOT_DUE'
  | 'RATE_LIMITED'
  | 'SNOOZED'
  | 'WORKER_STOPPED'
  | 'LEASE_LOST'
  | 'STORE_UNAVAILABLE'
  | 'OFFLOAD_UNAVAILABLE'
  | 'SERIALIZATION_FAILURE'
  | 'WRONG_CALL'
  | 'PAUSED';

/** What became of one delivery, and so what to tell the broker. */
export type Outcome<Result = unknown> =
  /** The handler ran and its result is committed. Acknowledge. */
  | { readonly status: 'completed'; readonly result: Result }
  /** Completed earlier; the handler did not run. Acknowledge. An erased job has no result. */
  | { readonly status: 'duplicate'; readonly result: Result | undefined }
  /** The bytes and the reason are committed. Settle as failed, and never redeliver. */
  | { readonly status: 'dead-lettered'; readonly reason: string; readonly deadLetterId: string }
  /** A temporary failure, which spent an attempt. Redeliver after `delayMs`. */
  | { readonly status: 'retry'; readonly delayMs: number }
  /** No attempt was spent. Redeliver after `delayMs`. */
  | { readonly status: 'deferred'; readonly delayMs: number; readonly reason: DeferralReason };

/**
 * How often and how soon a failed job is retried. A job that runs out of attempts or time is
 * dead-lettered as `RETRIES_EXHAUSTED`.
 */
export interface RetryPolicy {
  /**
   * The most attempts, including the first. An attempt that crashes its worker counts. Default 12.
   */
  readonly maxAttempts: number;
  /**
   * The longest wait after the first failure. It doubles with each further failure. Default 5 s.
   */
  readonly baseMs: number;
  /** The wait stops doubling at this length. Default 15 minutes. */
  readonly maxMs: number;
  /** How long after its first claim a failing or rate-limited job is given up. Default 24 hours. */
  readonly maxAgeMs: number;
}

/**
 * Takes deliveries to recorded outcomes. Make one with `createConsumer` or `createRouter`. Pass it
 * to a worker, or call `process` from your own broker client.
 */
export interface Consumer<Result = unknown> {
  readonly name: string;
  readonly contract: Contract<unknown>;
  readonly retry: RetryPolicy;
  readonly leaseMs: number;
  readonly timeoutMs: number;
  /** Whether some of its jobs may have no key, and so are identified by their deliveries' ids. */
  readonly hasKeylessJobs?: boolean;
  /**
   * @internal Prunes the store if that is due. It never rejects, and ends soon after `signal`
   * aborts.
   */
  readonly '~upkeep'?: ((signal: AbortSignal) => Promise<void>) | undefined;
  /**
   * @internal Tells the store that a worker has started (1), is running (0) or has stopped (-1). It
   * never rejects.
   */
  readonly '~beat'?: ((change: number) => Promise<void>) | undefined;
  /** @internal Counts an error of the broker's toward the consumer's activity. */
  readonly '~countBrokerError'?: ((error: unknown) => void) | undefined;
  /**
   * False while the store is down, while a rate limit or the circuit breaker pauses the consumer,
   * and while a job that is suspected of crashing workers runs alone.
   */
  readonly isReady: boolean;
  /**
   * Resolves once the consumer can take work. Await it before you fetch a message, because a broker
   * counts each deferral as a delivery. Rejects only when `signal` aborts, with the signal's
   * reason.
   */
  ready(options?: { readonly signal?: AbortSignal | undefined }): Promise<void>;
  /** Takes one delivery from bytes to a recorded outcome. Never rejects. */
  process(body: MessageBody, delivery?: Delivery): Promise<Outcome<Result>>;
  /** Like `process`, for a framework that has already parsed the JSON. */
  processValue(value: unknown, delivery?: Delivery): Promise<Outcome<Result>>;
}
