/**
 * An open database transaction. It can be the argument of `ctx.transaction`'s callback, a `pg`
 * client, or an ORM's transaction wrapped by a function such as `fromPrisma`.
 */
interface Transaction {
    /**
     * Runs one SQL statement in the transaction. `values` fill the placeholders `$1`, `$2` and so on.
     */
    query<Row = Record<string, unknown>>(text: string, values?: readonly unknown[]): Promise<{
        rows: Row[];
        rowCount: number;
    }>;
}

/** A validated message, as a transport is given it to send. */
interface OutgoingMessage<Native extends object = object> {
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
    /** Set if the body is a pointer to an offloaded message. It is the size of that message. */
    readonly offloadedBytes?: number | undefined;
}
/**
 * How a message was sent, such as its priority or its headers, as a small JSON value. Each
 * broker's options are under the name of its `system`, so a redrive to another broker ignores them.
 */
type BrokerOptions = Readonly<Record<string, object | undefined>>;
/** A broker's confirmation. */
interface Receipt {
    /** The broker's id for the message, if it gives one. */
    readonly messageId?: string | undefined;
}
/** What a queue accepts. All limits are inclusive. If a limit on bytes is absent, there is none. */
interface TransportLimits {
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
interface Transport<Native extends object = object> {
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
    /** For traces: OpenTelemetry's `messaging.system`, such as `aws_sqs`. */
    readonly system?: string | undefined;
    /** For traces and audit records: the queue's name. */
    readonly destination?: string | undefined;
    /** For traces: the broker's host and port. */
    readonly server?: {
        readonly address: string;
        readonly port: number;
    } | undefined;
}
/** Why a broker did not confirm a message. */
type TransportErrorCode = 
/** No answer, a lost connection or a fault of the broker's. The message may have arrived. */
'BROKER_UNAVAILABLE'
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
declare class TransportError extends Error {
    readonly name = "TransportError";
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
    readonly id?: string;
    constructor(code: TransportErrorCode, message: string, options?: TransportErrorOptions);
}

export { TransportError };
export type { BrokerOptions, OutgoingMessage, Receipt, Transaction, Transport, TransportErrorCode, TransportLimits };
