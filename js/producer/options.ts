import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import type { Clock } from '../clock.js';
import type { Contract } from '../index.js';
import { optionalObject, refuseFunctions, refuseUnknown, wholeNumber } from '../options.js';
import type { Offload } from '../store/offloads.js';
import type { Identifiers } from '../telemetry/audit.js';
import { checkTransaction, type Transaction } from '../transaction.js';
import { checkDelay } from '../transport/limits.js';
import { DEFAULT_SEND_POLICY, type SendPolicy } from '../transport/sender.js';
import type { Transport } from '../transport/transport.js';

/** The options that every producer takes. */
export interface SendingOptions<Native extends object = object> {
  /** Carries the messages to their queue. */
  readonly transport: Transport<Native>;
  /**
   * Where to store a valid message that is too large for the broker, which then gets a pointer to
   * it. Default: such a message is refused as `TOO_LARGE_FOR_BROKER`.
   */
  readonly offload?: Offload | undefined;
  /**
   * Called once for each command, whether or not it was published. If it fails, the publish does
   * not.
   */
  readonly onAudit?: ((record: ProducerAuditRecord) => unknown) | undefined;
  /** How a send is retried when the broker is unavailable or asks for a slower pace. */
  readonly retry?: {
    /** The most attempts, including the first. Default 4. */
    readonly maxAttempts?: number | undefined;
    /**
     * The longest wait after the first failure. It doubles with each further failure. Default 500
     * ms.
     */
    readonly baseMs?: number | undefined;
    /**
     * The longest wait between attempts. If the broker asks for a longer one, the publish fails
     * instead. Default 60 s.
     */
    readonly maxMs?: number | undefined;
  };
  /**
   * How long one attempt waits for the broker before it fails as `BROKER_UNAVAILABLE`. Default 30
   * s.
   */
  readonly timeoutMs?: number | undefined;
  /** @internal */
  readonly clock?: Clock | undefined;
}

/** The options of `createProducer`, for the commands of one contract. */
export interface ProducerOptions<Command, Native extends object = object>
  extends SendingOptions<Native> {
  /** The contract that every command must meet before it is sent. */
  readonly contract: Contract<unknown, string, Command>;
  /**
   * The job type, by which a router picks a handler. It is sent as BullMQ's job name, AMQP's `type`
   * or the SQS attribute `type`. Default: none.
   */
  readonly type?: string | undefined;
  /**
   * Returns a command's deduplication id. A broker that deduplicates drops a command whose id it
   * has seen. Default: a new id for each publish, so that only the producer's own retries are
   * dropped.
   */
  readonly deduplicationId?: ((command: NoInfer<Command>) => string) | undefined;
  /**
   * Returns a command's group. The commands of one group keep their order on a FIFO queue. Default:
   * a group for each subject, and one group for all commands that have no subject.
   */
  readonly groupId?: ((command: NoInfer<Command>) => string) | undefined;
}

/** Takes a command of any of a catalog's types, and the name of its type. */
type IdOfCommand<Inputs> = (command: Inputs[keyof Inputs], type: keyof Inputs) => string;

/** The options of `createProducer`, for the commands of any of a catalog's types. */
export interface CatalogProducerOptions<Inputs, Native extends object = object>
  extends SendingOptions<Native> {
  /** The catalog that has a contract for each job type. */
  readonly catalog: AnyCatalog<unknown, Inputs>;
  /**
   * Returns a command's deduplication id. A broker that deduplicates drops a command whose id it
   * has seen. Default: a new id for each publish, so that only the producer's own retries are
   * dropped.
   */
  readonly deduplicationId?: NoInfer<IdOfCommand<Inputs>> | undefined;
  /**
   * Returns a command's group. The commands of one group keep their order on a FIFO queue. Default:
   * a group for each subject, and for each contract one group of its commands without a subject.
   */
  readonly groupId?: NoInfer<IdOfCommand<Inputs>> | undefined;
}

/** The options of `publishAll` and `publishAllSettled`. They apply to every command of the call. */
export interface PublishAllOptions<Native extends object = object> {
  /**
   * The least time before the message is delivered. A delay that the broker cannot honour is
   * refused as `DELAY_TOO_LONG`. Default 0.
   */
  readonly delayMs?: number | undefined;
  /** The broker client's own options, such as BullMQ's `priority`. They override the producer's. */
  readonly native?: Native | undefined;
  /**
   * Your open transaction, if the transport is an outbox. The command is then sent only if that
   * transaction commits. Default: the outbox commits the command at once.
   */
  readonly transaction?: Transaction | undefined;
}

/** The options of `publish`. */
export interface PublishOptions<Native extends object = object> extends PublishAllOptions<Native> {
  /**
   * The `id` of an earlier publish, such as one that failed. This publish then sends the same job
   * again, rather than a new one. Default: a new id.
   */
  readonly id?: string | undefined;
}

/** What became of one command. The only payload values in it are the `identifiers`. */
export interface ProducerAuditRecord {
  readonly at: Date;
  /** A `refused` command never reached the transport. A `failed` one may have reached the queue. */
  readonly event: 'published' | 'refused' | 'failed';
  readonly contract: string;
  readonly destination?: string | undefined;
  readonly identifiers: Identifiers;
  /** How many times the producer tried to send the command. */
  readonly attempts: number;
  readonly messageId?: string | undefined;
  /** The error's code. */
  readonly reason?: string | undefined;
  /** The paths at which a refused command is invalid. An undeclared key is shown as `*`. */
  readonly paths?: readonly string[] | undefined;
}

export function checkPublishOptions(options: PublishOptions = {}, call: string) {
  optionalObject(options, `${call}'s options`, '{ delayMs: 5000 }');
  const { delayMs, native, transaction, id, ...rest } = options;
  refuseUnknown(call === 'publish' || id === undefined ? rest : { id }, call);
  // The id is restricted because it travels in a header.
  if (id !== undefined && !(typeof id === 'string' && /^[!-~]{1,128}$/.test(id))) {
    throw new TypeError('id must be a string of 1 to 128 visible ASCII characters.');
  }
  if (transaction !== undefined) checkTransaction(transaction, 'transaction');
  optionalObject(native, 'native', '{ priority: 1 }');
  refuseFunctions(native, 'native');
  return { delayMs: checkDelay(delayMs), native: native && { ...native }, transaction, id };
}

export function policyOf(
  retry: SendingOptions['retry'] = {},
  timeoutMs = DEFAULT_SEND_POLICY.timeoutMs,
): SendPolicy {
  optionalObject(retry, 'retry', '{ maxAttempts: 1 }');
  const usual = DEFAULT_SEND_POLICY;
  const {
    maxAttempts = usual.maxAttempts,
    baseMs = usual.baseMs,
    maxMs = usual.maxMs,
    ...rest
  } = retry;
  refuseUnknown(rest, 'retry');
  return {
    maxAttempts: wholeNumber(maxAttempts, 'retry.maxAttempts', 1),
    baseMs: wholeNumber(baseMs, 'retry.baseMs', 0),
    maxMs: wholeNumber(maxMs, 'retry.maxMs', 0),
    timeoutMs: wholeNumber(timeoutMs, 'timeoutMs', 1),
  };
}
