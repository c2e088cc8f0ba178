import { shareAcrossCopies } from '../brand.js';
import type { Transaction } from '../transaction.js';
import { emitWarning } from '../warnings.js';

/** A validated message, as a transport is given it to send. */
export interface OutgoingMessage<Native extends object = object> {
  readonly body: Buffer;
  /** The same for every attempt to send this message. Pass it to a broker that deduplicates. */
  readonly deduplicationId: string;
  /**
   * Identifies this publish, for a job that has no key. It has up to 128 visible ASCII characters,
   * and must reach the consumer as `delivery.publishId`.
   */
  readonly publishId?: string | undefined;
  /** The least time before the message is delivered. */
  readonly delayMs?: number | undefined;
  /**
   * Messages with the same group id keep their order on a FIFO queue. From a producer it is 64
   * hexadecimal digits. Without one, the message need not wait for any other.
   */
  readonly groupId?: string | undefined;
  /** True if the producer chose the group, because its user gave no `groupId` option. */
  readonly hasDefaultGroup?: boolean | undefined;
  /** True if the message is in the default group that all messages without a subject share. */
  readonly hasCommonGroup?: boolean | undefined;
  /** Headers such as `traceparent`, to be carried beside the body. */
  readonly traceContext?: Readonly<Record<string, string>> | undefined;
  /** The kind of job, to be delivered as `delivery.type`. */
  readonly type?: string | undefined;
  /** The broker client's own options for this message, such as BullMQ's `priority`. */
  readonly native?: Native | undefined;
  /**
   * From a redrive: the job's key, where the body does not give it. Up to 128 ASCII letters and
   * digits, to be delivered as `delivery.jobKey`.
   */
  readonly jobKey?: string | undefined;
  /**
   * When the message was first published, in epoch milliseconds. An outbox or a redrive sets it,
   * and it must reach the consumer as `delivery.publishedAt`.
   */
  readonly publishedAt?: number | undefined;
  /** From a redrive: the `redriveOptions` of the delivery that became the dead letter. */
  readonly redriveOptions?: BrokerOptions | undefined;
  /** From a redrive: true if the body is an operator's correction. */
  readonly isCorrected?: boolean | undefined;
  /** The message's subject, so that erasure can find a stored copy. Only an outbox is given it. */
  readonly subject?: string | number | undefined;
  /**
   * @internal Hashes of the subject as it is sent, and as the handler will see it if that differs.
   */
  readonly subjectHashes?: readonly string[] | undefined;
  /** Set if the body is a pointer to an offloaded message. It is the size of that message. */
  readonly offloadedBytes?: number | undefined;
}

/**
 * How a message was sent, such as its priority or its headers, as a small JSON value. Each
 * broker's options are under the name of its `system`, so a redrive to another broker ignores them.
 */
export type BrokerOptions = Readonly<Record<string, object | undefined>>;

/** Headers from `redriveOptions`, with the Buffers that JSON wrote as objects made Buffers again. */
export function revivedHeaders<Value>(
  headers: Readonly<Record<string, Value>> | undefined,
): Record<string, Value> | undefined {
  const revive = (_: string, value: { type?: unknown; data?: unknown } | null) =>
    value?.type === 'Buffer' && Array.isArray(value.data) ? Buffer.from(value.data) : value;
  return headers && JSON.parse(JSON.stringify(headers), revive);
}

/** A broker's confirmation. */
export interface Receipt {
  /** The broker's id for the message, if it gives one. */
  readonly messageId?: string | undefined;
}

/** What a queue accepts. All limits are inclusive. If a limit on bytes is absent, there is none. */
export interface TransportLimits {
  /** The largest size of one message, as `sizeOf` counts it. */
  readonly maxBytes?: number | undefined;
  /** The longest delay that the broker supports. Default 0, so that every delay is refused. */
  readonly maxDelayMs?: number | undefined;
  /** The most messages in one `sendBatch`. Default 100. */
  readonly maxBatchCount?: number | undefined;
  /** The largest sum of `sizeOf` over one `sendBatch`. */
  readonly maxBatchBytes?: number | undefined;
}

/**
 * Carries messages to one queue. Each call makes one attempt, because the producer checks the
 * limits, forms the batches and retries. A failure that is not a `TransportError` counts as a lost
 * connection, and is retried.
 */
export interface Transport<Native extends object = object> {
  /** Resolves once the broker has confirmed the message. */
  send(message: OutgoingMessage<Native>): Promise<Receipt>;
  /**
   * Returns a result for each message, in order, and rejects if the call as a whole failed.
   * Default: `send` is called for each message.
   */
  sendBatch?(messages: readonly OutgoingMessage<Native>[]): Promise<(Receipt | TransportError)[]>;
  /**
   * Returns the queue's limits. The first successful answer is cached, so this may ask the broker.
   */
  limits?(): TransportLimits | Promise<TransportLimits>;
  /** The bytes that the broker counts, with attributes and wrapping. Default: the body's. */
  sizeOf?(message: OutgoingMessage<Native>): number;
  /**
   * Returns a transport that writes in the caller's transaction. Only an outbox has this method.
   */
  inTransaction?(transaction: Transaction): Transport<Native>;
  /** @internal Whether the transport reads bodies with `bodyTextOf`, and so needs no Buffer. */
  readonly takesText?: boolean | undefined;
  /**
   * @internal Names the group within which the broker keeps this message in order, if there is one.
   * Default: the message's `groupId`.
   */
  groupOf?(message: OutgoingMessage<Native>): string | undefined;
  /** @internal Whether a delayed message waits in a worker, where it holds back its group. */
  readonly delaysInWorker?: boolean | undefined;
  /** For traces: OpenTelemetry's `messaging.system`, such as `aws_sqs`. */
  readonly system?: string | undefined;
  /** For traces and audit records: the queue's name. */
  readonly destination?: string | undefined;
  /** For traces: the broker's host and port. */
  readonly server?: { readonly address: string; readonly port: number } | undefined;
}

export function serverOf({ hostname, port, protocol }: URL): Transport['server'] {
  return { address: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

export const PUBLISH_ID_HEADER = 'queue-contract-id';
/** For a broker that gives a batch's messages no ids, or none before they are sent. */
export const MESSAGE_ID_HEADER = 'queue-contract-message-id';
const JOB_KEY_HEADER = 'queue-contract-job-key';
const PUBLISHED_AT_HEADER = 'queue-contract-published-at';

/** The message's group, for a broker on which a message need not be in any group. */
export function orderingKeyOf({ groupId, hasCommonGroup }: OutgoingMessage): string | undefined {
  return hasCommonGroup ? undefined : groupId;
}

/** The headers to send with the body. Ours come first, in case the broker limits their number. */
export function headersOf(
  { jobKey, publishedAt, publishId, traceContext }: OutgoingMessage,
  withPublishId = true,
): Record<string, string> {
  const headers: Record<string, string> = {};
  if (jobKey) headers[JOB_KEY_HEADER] = jobKey;
  if (publishedAt !== undefined) headers[PUBLISHED_AT_HEADER] = String(publishedAt);
  if (publishId && withPublishId) headers[PUBLISH_ID_HEADER] = publishId;
  return Object.assign(headers, traceContext);
}

/** Reads the headers that `headersOf` wrote, as members of a delivery. */
export function carriedIn(headers: Readonly<Record<string, unknown>> | undefined) {
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
  return {
    jobKey: text(headers?.[JOB_KEY_HEADER]),
    publishId: text(headers?.[PUBLISH_ID_HEADER]),
    publishedAt: Number(headers?.[PUBLISHED_AT_HEADER]) || undefined,
  };
}

/**
 * Removes this package's headers from those that a handler sees. A handler that copies its headers
 * to a new message would otherwise make that message a duplicate of its own.
 */
export function withoutCarried<Value>(headers: Readonly<Record<string, Value>> | undefined) {
  const others: Record<string, Value> = {};
  for (const name in headers) if (!name.startsWith('queue-contract-')) others[name] = headers[name];
  return others;
}

/**
 * Returns a function to call with each message. It warns once for each of `members` that a message
 * sets, since `broker` ignores them.
 */
export function warnOfUnsupported(
  broker: string,
  members: readonly ('groupId' | 'type' | 'native')[],
): (message: OutgoingMessage) => void {
  const notYetWarnedOf = new Set(members);
  return (message) => {
    for (const member of notYetWarnedOf) {
      if (!message[member] || (member === 'groupId' && message.hasDefaultGroup)) continue;
      notYetWarnedOf.delete(member);
      emitWarning('UNSUPPORTED_OPTION', `${broker} has no use for ${member}, and ignores it.`);
    }
  };
}

/** The bytes of a message that its broker counts. */
export function sizeFor(transport: Transport, message: OutgoingMessage): number {
  return transport.sizeOf?.(message) ?? message.body.length;
}

/** Returns the receipt from a batch of one message, or throws that message's error. */
export function onlyReceipt([result]: readonly (Receipt | TransportError)[]): Receipt {
  if (result instanceof TransportError) throw result;
  return result;
}

/** Why a broker did not confirm a message. */
export type TransportErrorCode =
  /** No answer, a lost connection or a fault of the broker's. The message may have arrived. */
  | 'BROKER_UNAVAILABLE'
  /** The broker asked for a slower pace. */
  | 'BROKER_RATE_LIMITED'
  /** The broker refused, and would again: bad credentials, no such queue, no route. */
  | 'BROKER_REJECTED'
  /**
   * The body fits the contract, but with its attributes and wrapping it is too large for the
   * broker.
   */
  | 'TOO_LARGE_FOR_BROKER'
  /** The broker cannot hold a message back for that long. */
  | 'DELAY_TOO_LONG';

interface TransportErrorOptions extends ErrorOptions {
  readonly retryAfterMs?: number | undefined;
  readonly status?: number | undefined;
  readonly blamesMessage?: boolean | undefined;
}

/** A valid message that the broker did not confirm. */
export class TransportError extends Error {
  override readonly name = 'TransportError';
  readonly code: TransportErrorCode;
  /** Whether sending the same message again may succeed. */
  readonly retryable: boolean;
  /** The wait that the broker asked for. */
  readonly retryAfterMs: number | undefined;
  /** The HTTP status, where the broker gave one. */
  readonly status: number | undefined;
  /**
   * True if this message is at fault, false if any message would fail, and undefined if unknown.
   */
  readonly blamesMessage: boolean | undefined;
  /** Set by `publish`. Pass it to `publish(command, { id })` to send the same job again. */
  declare readonly id?: string;

  constructor(code: TransportErrorCode, message: string, options: TransportErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.retryable = code === 'BROKER_UNAVAILABLE' || code === 'BROKER_RATE_LIMITED';
    this.retryAfterMs = options.retryAfterMs;
    this.status = options.status;
    const isOverLimit = code === 'TOO_LARGE_FOR_BROKER' || code === 'DELAY_TOO_LONG';
    this.blamesMessage = isOverLimit || options.blamesMessage;
  }
}
shareAcrossCopies(TransportError, 'TransportError');
