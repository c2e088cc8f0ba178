import { shareAcrossCopies } from '../brand.js';
import type { Transaction } from '../transaction.js';
import { emitWarning } from '../warnings.js';

/** A checked message on its way to a broker. */
export interface OutgoingMessage<Native extends object = object> {
  readonly body: Buffer;
  /** The same for every attempt to send this message. Brokers that deduplicate do so on it. */
  readonly deduplicationId: string;
  /**
   * For a job that has no key: what tells this publish from any other. Up to 128 visible ASCII
   * characters, to be delivered as `delivery.publishId`.
   */
  readonly publishId?: string | undefined;
  readonly delayMs?: number | undefined;
  /**
   * Messages with the same group id keep their order on a FIFO queue. From a producer it is 64
   * hexadecimal digits. Without one, the message need not wait for any other.
   */
  readonly groupId?: string | undefined;
  /** The producer chose the group, and its user did not ask for one. */
  readonly hasDefaultGroup?: boolean | undefined;
  /** The message has no subject either, so its group is only that of all such messages. */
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
  /** From an outbox or a redrive: when it was first published, to be delivered as `delivery.publishedAt`. */
  readonly publishedAt?: number | undefined;
  /** From a redrive: the `redriveOptions` of the delivery that became the dead letter. */
  readonly redriveOptions?: BrokerOptions | undefined;
  /** Only for an outbox: whose message it is, so that erasure finds it. */
  readonly subject?: string | number | undefined;
  /** @internal The same, from a relay that offloads. */
  readonly subjectHash?: string | undefined;
  /** The body is a pointer, to a message of this size. */
  readonly offloadedBytes?: number | undefined;
}

/**
 * How a message was sent, such as its priority or its FIFO group, as a small JSON value. Each broker
 * has a member, named as its `system`, so a redrive to another broker takes none of it.
 */
export type BrokerOptions = Readonly<Record<string, object | undefined>>;

/** A broker's confirmation. */
export interface Receipt {
  readonly messageId?: string | undefined;
}

/** What a queue can take. All limits are inclusive, and an absent limit on bytes is no limit. */
export interface TransportLimits {
  /** Of one message, as `sizeOf` counts it. */
  readonly maxBytes?: number | undefined;
  /** Default 0: a transport that does not say how long it can delay a message is given no delays. */
  readonly maxDelayMs?: number | undefined;
  /** Messages in one `sendBatch`. Default 100. */
  readonly maxBatchCount?: number | undefined;
  /** The sum of `sizeOf` over one `sendBatch`. */
  readonly maxBatchBytes?: number | undefined;
}

/**
 * Carries messages to one queue. It makes one attempt a call: the producer checks the limits,
 * forms the batches and retries. A failure that is not a `TransportError` counts as a lost
 * connection, and is retried.
 */
export interface Transport<Native extends object = object> {
  /** Resolves once the broker has confirmed the message. */
  send(message: OutgoingMessage<Native>): Promise<Receipt>;
  /** A result for each message, in their order. It rejects if the call as a whole failed. */
  sendBatch?(messages: readonly OutgoingMessage<Native>[]): Promise<(Receipt | TransportError)[]>;
  /** Asked until it first succeeds, so it may ask the broker. */
  limits?(): TransportLimits | Promise<TransportLimits>;
  /** The bytes that the broker counts, with attributes and wrapping. Default: the body's. */
  sizeOf?(message: OutgoingMessage<Native>): number;
  /** Only an outbox has it: the same transport, writing in the caller's transaction. */
  inTransaction?(transaction: Transaction): Transport<Native>;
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

/** For a broker on which a message need not be in any group. */
export function orderingKeyOf({ groupId, hasCommonGroup }: OutgoingMessage): string | undefined {
  return hasCommonGroup ? undefined : groupId;
}

/** What travels beside the body. Our own come first, for a broker that takes only so many. */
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

/** What `headersOf` has sent along, as members of a delivery. */
export function carriedIn(headers: Readonly<Record<string, unknown>> | undefined) {
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
  return {
    jobKey: text(headers?.[JOB_KEY_HEADER]),
    publishId: text(headers?.[PUBLISH_ID_HEADER]),
    publishedAt: Number(headers?.[PUBLISHED_AT_HEADER]) || undefined,
  };
}

/**
 * The headers that a handler may see. One that passes its message's headers on to a new message
 * would otherwise make that a duplicate of this one.
 */
export function withoutCarried<Value>(headers: Readonly<Record<string, Value>> | undefined) {
  const others: Record<string, Value> = {};
  for (const name in headers) if (!name.startsWith('queue-contract-')) others[name] = headers[name];
  return others;
}

/** Returns a check of each message, which warns once of each member that `broker` has no use for. */
export function warnOfUnsupported(
  broker: string,
  members: readonly ('groupId' | 'type' | 'native')[],
): (message: OutgoingMessage) => void {
  const unsaid = new Set(members);
  return (message) => {
    for (const member of unsaid) {
      if (!message[member] || (member === 'groupId' && message.hasDefaultGroup)) continue;
      unsaid.delete(member);
      emitWarning('UNSUPPORTED_OPTION', `${broker} has no use for ${member}, and ignores it.`);
    }
  };
}

export type TransportErrorCode =
  /** No answer, a lost connection or a fault of the broker's. The message may have arrived. */
  | 'BROKER_UNAVAILABLE'
  /** The broker asked for a slower pace. */
  | 'BROKER_RATE_LIMITED'
  /** The broker refused, and would again: bad credentials, no such queue, no route. */
  | 'BROKER_REJECTED'
  /** The body fits the contract, but with its attributes and wrapping not the broker. */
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
  /** Whether the fault is this message's own, or would meet any other too. Undefined if not known. */
  readonly blamesMessage: boolean | undefined;
  /** From `publish`: give it to `publish(command, { id })` to send the same job again. */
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
