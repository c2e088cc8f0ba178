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

export interface SendingOptions<Native extends object = object> {
  readonly transport: Transport<Native>;
  /** Where a valid message goes that is too large for the broker. Default: it is refused. */
  readonly offload?: Offload | undefined;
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
  /** @internal */
  readonly clock?: Clock | undefined;
}

export interface ProducerOptions<Command, Native extends object = object>
  extends SendingOptions<Native> {
  readonly contract: Contract<unknown, string, Command>;
  /** The kind of job, which a router goes by: BullMQ's job name, AMQP's `type`, SQS's attribute `type`. */
  readonly type?: string | undefined;
  /**
   * A broker that deduplicates drops a command whose id it has seen. Default: a new id for each
   * command published, so that only the producer's own retries are dropped.
   */
  readonly deduplicationId?: ((command: NoInfer<Command>) => string) | undefined;
  /** Commands of a group keep their order on a FIFO queue. Default: the subject, else one group. */
  readonly groupId?: ((command: NoInfer<Command>) => string) | undefined;
}

/** A command of any of a catalog's types, and then that type. */
type IdOfCommand<Inputs> = (command: Inputs[keyof Inputs], type: keyof Inputs) => string;

export interface CatalogProducerOptions<Inputs, Native extends object = object>
  extends SendingOptions<Native> {
  readonly catalog: AnyCatalog<unknown, Inputs>;
  /** These two are as for one contract, and also get the command's type. */
  readonly deduplicationId?: NoInfer<IdOfCommand<Inputs>> | undefined;
  readonly groupId?: NoInfer<IdOfCommand<Inputs>> | undefined;
}

export interface PublishAllOptions<Native extends object = object> {
  /** The least time before delivery. One that the broker cannot honour is refused. */
  readonly delayMs?: number | undefined;
  /** The broker client's own options, such as BullMQ's `priority`. They win over the producer's. */
  readonly native?: Native | undefined;
  /** Where the transport is an outbox: the command is sent only if this transaction commits. */
  readonly transaction?: Transaction | undefined;
}

export interface PublishOptions<Native extends object = object> extends PublishAllOptions<Native> {
  /** The `id` of an earlier publish, such as one that failed. This one then sends the same job again. */
  readonly id?: string | undefined;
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

export function checkPublishOptions(options: PublishOptions = {}, call: string) {
  optionalObject(options, `${call}'s options`, '{ delayMs: 5000 }');
  const { delayMs, native, transaction, id, ...rest } = options;
  refuseUnknown(call === 'publish' || id === undefined ? rest : { id }, call);
  // It travels in a header.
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
