import { createHash } from 'node:crypto';
import { encodeJob } from '../boundary/identity.js';
import { type Clock, systemClock } from '../clock.js';
import { type Contract, InvalidMessageError } from '../index.js';
import {
  optionalFunction,
  optionalObject,
  refuseFunctions,
  refuseUnknown,
  wholeNumber,
} from '../options.js';
import { callAuditHook, type Identifiers, maskedPathsOf } from '../telemetry/audit.js';
import { currentTraceContext } from '../telemetry/sdk.js';
import { checkTransaction, type Transaction } from '../transaction.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits, checkDelay } from '../transport/limits.js';
import { DEFAULT_SEND_POLICY, Sender, type SendPolicy } from '../transport/sender.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
  type TransportLimits,
} from '../transport/transport.js';
import { PublishAllError, type PublishResult } from './results.js';
import { inSendSpan } from './telemetry.js';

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
  /** @internal */
  readonly clock?: Clock | undefined;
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
  publishAll(
    commands: Iterable<Command> | AsyncIterable<Command>,
    options?: PublishOptions<Native>,
  ): Promise<(PublishResult & { readonly ok: true })[]>;
  /** The same, but it resolves with a result for each command, in their order, even if some failed. */
  publishAllSettled(
    commands: Iterable<Command> | AsyncIterable<Command>,
    options?: PublishOptions<Native>,
  ): Promise<PublishResult[]>;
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

/** All that is needed of a command, read at once: its owner may go on to change the object. */
interface Prepared {
  readonly identifiers: Identifiers;
  readonly message: Omit<OutgoingMessage, 'delayMs' | 'traceContext'> | InvalidMessageError;
}

type Failure = InvalidMessageError | TransportError;

export function createProducer<Command, Native extends object = object>(
  options: ProducerOptions<Command, Native>,
): Producer<Command, Native> {
  const { contract, transport, type, onAudit, deduplicationId, groupId, ...timing } = options;
  const { retry, timeoutMs, clock = systemClock, ...rest } = timing;
  refuseUnknown(rest, 'createProducer');
  if (typeof contract?.name !== 'string' || typeof transport?.send !== 'function') {
    throw new TypeError('createProducer needs a contract and a transport.');
  }
  if (type !== undefined && (typeof type !== 'string' || type === '')) {
    throw new TypeError('type must be a string that is not empty.');
  }
  optionalFunction(onAudit, 'onAudit');
  optionalFunction(deduplicationId, 'deduplicationId');
  optionalFunction(groupId, 'groupId');
  const policy = policyOf(retry, timeoutMs);
  const usualSender = new Sender(transport, policy, clock);

  function senderIn(transaction: Transaction): Sender {
    if (!transport.inTransaction) {
      throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
    }
    // A statement that failed has ended its transaction, so retrying will not help.
    return new Sender(transport.inTransaction(transaction), { ...policy, maxAttempts: 1 }, clock);
  }

  /** Each broker has rules for the length and characters of an id, and a hash meets them all. */
  function brokerId(option: string, id: string, scope = [contract.name]): string {
    if (typeof id !== 'string' || id === '') {
      throw new TypeError(`${option} must return a string that is not empty.`);
    }
    return createHash('sha256')
      .update(JSON.stringify([...scope, id]))
      .digest('hex');
  }

  function prepare(command: Command): Prepared {
    const { encoded, identity } = encodeJob(command, contract);
    const { identifiers } = identity;
    if (!encoded.ok) return { identifiers, message: encoded.error };
    const [subject] = identity.subjects;
    const message = {
      body: encoded.value,
      deduplicationId: deduplicationId
        ? brokerId('deduplicationId', deduplicationId(command))
        : clock.uuid(),
      // A group that the user names may span contracts, as `created` and `cancelled` of one order do.
      groupId: groupId
        ? brokerId('groupId', groupId(command), [])
        : brokerId('groupId', JSON.stringify([subject])),
      hasDefaultGroup: !groupId,
      type,
      ...(transport.inTransaction && subject !== undefined && { subject }),
    };
    return { identifiers, message };
  }

  function conclude(
    { identifiers }: Prepared,
    event: ProducerAuditRecord['event'],
    answer: Receipt | Failure,
    attempts = 0,
  ): PublishResult {
    const failed = answer instanceof InvalidMessageError || answer instanceof TransportError;
    const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
    if (onAudit) {
      void callAuditHook(onAudit, {
        at: new Date(clock.now()),
        event,
        contract: contract.name,
        destination: transport.destination,
        identifiers,
        attempts,
        messageId,
        reason: error?.code,
        paths: maskedPathsOf(error),
      });
    }
    return error ? { ok: false, error } : { ok: true, messageId };
  }

  function publishPrepared(
    commands: Iterable<Prepared> | AsyncIterable<Prepared>,
    { delayMs, native, transaction }: ReturnType<typeof checkPublishOptions>,
    isBatch: boolean,
  ): Promise<PublishResult[]> {
    const sender = transaction ? senderIn(transaction) : usualSender;
    return inSendSpan(transport, isBatch, clock, async (count) => {
      const extras = { delayMs: delayMs || undefined, native, traceContext: currentTraceContext() };
      const batcher = new Batcher(sender, clock);
      const results: PublishResult[] = [];
      let limits: TransportLimits | TransportError | undefined;

      async function add(command: Prepared): Promise<void> {
        const index = results.length++;
        const settle = (
          event: ProducerAuditRecord['event'],
          answer: Receipt | Failure,
          attempts = 0,
        ) => {
          const result = conclude(command, event, answer, attempts);
          count(result, attempts > 0);
          results[index] = result;
        };
        if (command.message instanceof InvalidMessageError) {
          return settle('refused', command.message);
        }
        limits ??= await sender.limits();
        if (limits instanceof TransportError) return settle('failed', limits);
        const message = { ...command.message, ...extras };
        const size = sender.sizeOf(message);
        const refusal = beyondLimits(size, delayMs, limits);
        if (refusal) return settle('refused', refusal);
        await batcher.add(
          {
            message,
            size,
            onAnswer: ({ value, attempts }) =>
              settle(value instanceof TransportError ? 'failed' : 'published', value, attempts),
          },
          limits,
        );
      }

      try {
        for await (const command of commands) await add(command);
      } finally {
        // Even if the source fails, every command taken from it is sent and audited.
        await batcher.flush();
      }
      return results;
    });
  }

  function publishEach(
    commands: Iterable<Command> | AsyncIterable<Command>,
    checked: ReturnType<typeof checkPublishOptions>,
  ): Promise<PublishResult[]> {
    async function* prepared() {
      for await (const command of commands) yield prepare(command);
    }
    return publishPrepared(prepared(), checked, true);
  }

  return {
    async publish(command, publishOptions) {
      const checked = checkPublishOptions(publishOptions, 'publish');
      const [result] = await publishPrepared([prepare(command)], checked, false);
      if (!result.ok) throw result.error;
      return { messageId: result.messageId };
    },
    async publishAll(commands, publishOptions) {
      const results = await publishEach(
        commands,
        checkPublishOptions(publishOptions, 'publishAll'),
      );
      if (results.every((result) => result.ok)) return results;
      throw new PublishAllError(results);
    },
    publishAllSettled: async (commands, publishOptions) =>
      publishEach(commands, checkPublishOptions(publishOptions, 'publishAllSettled')),
  };
}

function checkPublishOptions(options: PublishOptions = {}, call: string) {
  optionalObject(options, `${call}'s options`, '{ delayMs: 5000 }');
  const { delayMs, native, transaction, ...rest } = options;
  refuseUnknown(rest, call);
  if (transaction !== undefined) checkTransaction(transaction, 'transaction');
  optionalObject(native, 'native', '{ priority: 1 }');
  refuseFunctions(native, 'native');
  return { delayMs: checkDelay(delayMs), native: native && { ...native }, transaction };
}

function policyOf(
  retry: ProducerOptions<never>['retry'] = {},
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
