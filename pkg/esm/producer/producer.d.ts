import { type Contract } from '../index.js';
import { type Identifiers } from '../telemetry/audit.js';
import { type Transaction } from '../transaction.js';
import { type Receipt, type Transport } from '../transport/transport.js';
import { type PublishResult } from './results.js';
export interface ProducerOptions<Command, Native extends object = object> {
    readonly contract: Contract<unknown, string, Command>;
    readonly transport: Transport<Native>;
    /** The kind of job, which a router goes by: BullMQ's job name, AMQP's `type`, SQS's attribute `type`. */
    readonly type?: string | undefined;
    /** Called once for each command, whatever became of it. A failure here fails no publish. */
    readonly onAudit?: ((record: ProducerAuditRecord) => unknown) | undefined;
    readonly retry?: {
        /** Attempts in all, the first included. Default 4. */
        readonly maxAttempts?: number | undefined;
        /** The longest wait after the first failure; it doubles with each further one. Default 500. */
        readonly baseMs?: number | undefined;
        /** The longest wait. A `Retry-After` beyond it ends the attempts. Default 60 s. */
        readonly maxMs?: number | undefined;
    };
    /** How long one attempt waits for the broker. Default 30 s. */
    readonly timeoutMs?: number | undefined;
    /**
     * A broker that deduplicates drops a command whose id it has seen. Default: a new id for each
     * command published, so that only the producer's own retries are dropped.
     */
    readonly deduplicationId?: ((command: NoInfer<Command>) => string) | undefined;
    /** Commands of a group keep their order on a FIFO queue. Default: the subject, else one group. */
    readonly groupId?: ((command: NoInfer<Command>) => string) | undefined;
}
export interface PublishOptions<Native extends object = object> {
    /** The least time before delivery. One that the broker cannot honour is refused. */
    readonly delayMs?: number | undefined;
    /** The broker client's own options, such as BullMQ's `priority`. They win over the producer's. */
    readonly native?: Native | undefined;
    /** Where the transport is an outbox: the command is sent only if this transaction commits. */
    readonly transaction?: Transaction | undefined;
}
export interface Producer<Command, Native extends object = object> {
    /** Resolves once the broker has confirmed. Rejects with InvalidMessageError or TransportError. */
    publish(command: Command, options?: PublishOptions<Native>): Promise<Receipt>;
    /**
     * Publishes in batches, and a command that fails does not hold up the others. If any has failed,
     * it then rejects with a PublishAllError, whose `results` say which.
     */
    publishAll(commands: Iterable<Command> | AsyncIterable<Command>, options?: PublishOptions<Native>): Promise<(PublishResult & {
        readonly ok: true;
    })[]>;
    /** The same, but it resolves with a result for each command, in their order, even if some failed. */
    publishAllSettled(commands: Iterable<Command> | AsyncIterable<Command>, options?: PublishOptions<Native>): Promise<PublishResult[]>;
}
/** What became of one command. It holds no payload value but the `identifiers`. */
export interface ProducerAuditRecord {
    readonly at: Date;
    /** A `refused` command never reached the transport. A `failed` one may have reached the queue. */
    readonly event: 'published' | 'refused' | 'failed';
    readonly contract: string;
    readonly destination?: string | undefined;
    readonly identifiers: Identifiers;
    readonly attempts: number;
    readonly messageId?: string | undefined;
    /** The error's code. */
    readonly reason?: string | undefined;
    /** Where an invalid command is at fault. Keys that the schema does not declare read `*`. */
    readonly paths?: readonly string[] | undefined;
}
export declare function createProducer<Command, Native extends object = object>(options: ProducerOptions<Command, Native>): Producer<Command, Native>;
