// What a worker and a consumer say to each other: a delivery goes in, and an outcome comes back.
import type { Contract, MessageBody } from '../index.js';
import type { BrokerOptions } from './transport.js';

/** What the broker knows about one delivery. */
export interface Delivery {
  /** The broker's id for the message, kept in the audit trail. */
  readonly messageId?: string | undefined;
  /**
   * Tells one publish from every other, and is the same in each copy of it. It is what makes a job
   * of a message that has no key. Default: `messageId`, with `enqueuedAt` and `destination`.
   */
  readonly publishId?: string | undefined;
  /** When the broker took the message, for the queue age metric. A number is epoch milliseconds. */
  readonly enqueuedAt?: Date | number | undefined;
  /**
   * When it was first published, in epoch milliseconds. A message from before its subject's erasure
   * runs nothing. Default: `enqueuedAt`.
   */
  readonly publishedAt?: number | undefined;
  /** The producer's propagation headers, such as `traceparent`. The span links to them. */
  readonly traceContext?: Readonly<Record<string, unknown>> | undefined;
  /** OpenTelemetry's `messaging.system`, such as `rabbitmq` or `aws_sqs`. */
  readonly system?: string | undefined;
  /** The queue's name. */
  readonly destination?: string | undefined;
  /** The kind of job, which a router goes by: BullMQ's job name, AMQP's `type`, SQS's attribute `type`. */
  readonly type?: string | undefined;
  /** The broker client's own message, such as BullMQ's `Job`. */
  readonly native?: unknown;
  /**
   * Names one run of a job that is sent again and again with the same body, such as a scheduler's
   * tick. It is part of the job's key, so each run is a job of its own.
   */
  readonly occurrence?: string | undefined;
  /** On a redriven message, the `jobKey` that it was sent with. It stands in for any other key. */
  readonly jobKey?: string | undefined;
  /** Kept with a dead letter, and given back to the transport when the letter is redriven. */
  readonly redriveOptions?: BrokerOptions | undefined;
  /** While the consumer is not ready, defer this delivery instead of running it. */
  readonly deferIfPaused?: boolean | undefined;
  /** When it aborts, so does `ctx.signal`. */
  readonly signal?: AbortSignal | undefined;
  /**
   * Called if the outcome comes before the handler has returned, as after a timeout. Keep the
   * handler's place under your concurrency until `ended` resolves.
   */
  readonly onLeftRunning?: ((ended: Promise<void>) => void) | undefined;
  /** @internal How far apart a paused tenant's jobs must come back to spare the worker's rate limit. */
  readonly shortestGapMs?: number | undefined;
  /** @internal */
  readonly control?: MessageControl | undefined;
}

/** For a broker whose handlers may themselves edit or postpone their message. */
export interface MessageControl {
  /** Tells this very message from any copy of it. */
  readonly identity: string;
  /** What the handler's `ctx` gains. */
  readonly context: object;
  /** The message's text, with whatever the handler has written into it. */
  currentBody(): string | undefined;
  /** If this error says that the handler has put its message back, for how long at most. */
  postponedMs(error: unknown): number | undefined;
}

/** Why a message was put off without spending an attempt. This list may gain members. */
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

export interface RetryPolicy {
  /** Attempts in all, the first included. One that kills its worker counts. Default 12. */
  readonly maxAttempts: number;
  /** The longest wait after the first failure; it doubles with each further one. Default 5 s. */
  readonly baseMs: number;
  /** Where the doubling stops. Default 15 minutes. */
  readonly maxMs: number;
  /** How long after its first claim a failing or rate-limited job is given up. Default 24 hours. */
  readonly maxAgeMs: number;
}

export interface Consumer<Result = unknown> {
  readonly name: string;
  readonly contract: Contract<unknown>;
  readonly retry: RetryPolicy;
  readonly leaseMs: number;
  readonly timeoutMs: number;
  /** Whether any of its jobs have no key, and so go by their deliveries' ids. */
  readonly hasKeylessJobs?: boolean;
  /** @internal Does what is due beside the jobs. It never rejects, and ends soon after `signal`. */
  readonly '~upkeep'?: ((signal: AbortSignal) => Promise<void>) | undefined;
  /** @internal Says in the store that a worker has started (1), runs (0) or has stopped (-1). It never rejects. */
  readonly '~beat'?: ((change: number) => Promise<void>) | undefined;
  /** False while the store is down, a rate limit or the breaker pauses it, or a job runs alone. */
  readonly isReady: boolean;
  /**
   * Resolves once the consumer can take work; at once if it can now. Brokers count deferrals, so
   * wait here before fetching a message. Rejects only when `signal` aborts, with its reason.
   */
  ready(options?: { readonly signal?: AbortSignal | undefined }): Promise<void>;
  /** Takes one delivery from bytes to a recorded outcome. Never rejects. */
  process(body: MessageBody, delivery?: Delivery): Promise<Outcome<Result>>;
  /** The same, for a framework that has parsed the JSON already. */
  processValue(value: unknown, delivery?: Delivery): Promise<Outcome<Result>>;
}
