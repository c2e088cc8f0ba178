import type { Contract, MessageBody } from '../index.js';
import type { Outcome } from './outcome.js';
/** What the broker knows about one delivery. */
export interface Delivery {
    /** The broker's id for the message, kept in the audit trail. */
    readonly messageId?: string | undefined;
    /** When the broker took the message, for the queue age metric. A number is epoch milliseconds. */
    readonly enqueuedAt?: Date | number | undefined;
    /** The producer's propagation headers, such as `traceparent`. The span links to them. */
    readonly traceContext?: Readonly<Record<string, unknown>> | undefined;
    /** OpenTelemetry's `messaging.system`, such as `rabbitmq` or `aws_sqs`. */
    readonly system?: string | undefined;
    /** The queue's name. */
    readonly destination?: string | undefined;
}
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
    /** False while the store is unreachable or a rate limit has paused this consumer. */
    readonly isReady: boolean;
    /**
     * Resolves once the consumer can take work; at once if it can now. Brokers count deferrals, so
     * wait here before fetching a message. Rejects only when `signal` aborts, with its reason.
     */
    ready(options?: {
        readonly signal?: AbortSignal | undefined;
    }): Promise<void>;
    /** Takes one delivery from bytes to a recorded outcome. Never rejects. */
    process(body: MessageBody, delivery?: Delivery): Promise<Outcome<Result>>;
}
