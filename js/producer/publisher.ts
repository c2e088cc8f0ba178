// Validates each command, checks it against the broker's limits, sends it, and audits the result.

import { tryEncodeAs } from '../boundary/codec/calls.js';
import { asBytes, asText, type ReadBody } from '../boundary/codec/checks.js';
import { encodeJob, hasSubject, NO_IDENTITY } from '../boundary/identity.js';
import { type Clock, systemClock } from '../clock.js';
import { type Contract, InvalidMessageError } from '../index.js';
import { optionalFunction, refuseUnknown } from '../options.js';
import { sha256 } from '../sha256.js';
import { subjectHash } from '../store/keys.js';
import { offloading } from '../store/offloading-transport.js';
import { type Offload, offloaderOf } from '../store/offloads.js';
import { callAuditHook, type Identifiers, maskedPathsOf } from '../telemetry/audit.js';
import { currentTraceContext } from '../telemetry/sdk.js';
import { awaitedBy, type Transaction } from '../transaction.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits } from '../transport/limits.js';
import { ownDeduplicationId } from '../transport/own-id.js';
import { type Answer, refusedWith, Sender, type SendPolicy } from '../transport/sender.js';
import { withBody } from '../transport/text-body.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
  type TransportLimits,
} from '../transport/transport.js';
import {
  checkPublishOptions,
  type PublishOptions,
  policyOf,
  type SendingOptions,
} from './options.js';
import { PublishAllError, type PublishResult, withId } from './results.js';
import { type CountMessage, inSendSpan } from './telemetry.js';

type IdOfAnyCommand = (command: unknown, type: string | undefined) => string;

export interface PublisherOptions extends SendingOptions {
  readonly deduplicationId?: IdOfAnyCommand | undefined;
  readonly groupId?: IdOfAnyCommand | undefined;
}

/** What all commands of one type have in common. */
export interface JobKind {
  readonly contract: Contract;
  readonly type: string | undefined;
  /**
   * The names that are hashed into a user's deduplication id, so that it is unique only among them.
   */
  readonly scope: readonly string[];
  /** A hash of the contract's name and the type. */
  readonly mark: string;
  /** The group of the commands that have no subject. */
  readonly commonGroupId: string;
}

export function jobKind(contract: Contract, type: string | undefined, scope: string[]): JobKind {
  const mark = sha256(JSON.stringify([contract.name, type]));
  const commonGroupId = brokerId('groupId', '[null]', [contract.name]);
  return { contract, type, scope, mark, commonGroupId };
}

export interface TypedCommand {
  readonly command: unknown;
  readonly kind: JobKind;
}

type Writable<T> = { -readonly [Name in keyof T]: T[Name] };

/**
 * Everything that is needed of a command. It is read at once, since the caller may change the
 * object.
 */
interface Prepared {
  readonly id: string;
  readonly contract: string;
  readonly identifiers: Identifiers;
  readonly message: Writable<OutgoingMessage> | InvalidMessageError;
}

type CheckedOptions = ReturnType<typeof checkPublishOptions>;
type PublishEnding = Answer<Receipt | InvalidMessageError>;

export class Publisher {
  readonly #transport: Transport;
  readonly #hooks: Pick<PublisherOptions, 'onAudit' | 'deduplicationId' | 'groupId'>;
  /** Whether an outbox or an offload may store messages. They then need a subject, for erasure. */
  readonly #storesMessages: boolean;
  readonly #readBody: ReadBody<Buffer | string>;
  readonly #clock: Clock;
  readonly #policy: SendPolicy;
  readonly #defaultSender: Sender;

  constructor(options: PublisherOptions) {
    const { transport: given, offload, onAudit, deduplicationId, groupId, ...timing } = options;
    const transport = withOffload(given, offload);
    const { retry, timeoutMs, clock = systemClock, ...rest } = timing;
    refuseUnknown(rest, 'createProducer');
    this.#hooks = { onAudit, deduplicationId, groupId };
    for (const [name, hook] of Object.entries(this.#hooks)) optionalFunction(hook, name);
    this.#transport = transport;
    this.#storesMessages = Boolean(offload || transport.inTransaction);
    this.#readBody = transport.takesText ? asText : asBytes;
    this.#clock = clock;
    this.#policy = policyOf(retry, timeoutMs);
    this.#defaultSender = new Sender(transport, this.#policy, clock);
  }

  publish(typed: TypedCommand, options: PublishOptions | undefined) {
    return awaitedBy(options?.transaction, this.#publish(typed, options));
  }

  async #publish(typed: TypedCommand, options: PublishOptions | undefined) {
    const checked = checkPublishOptions(options, 'publish');
    const command = this.#prepare(typed, checked.id);
    const sender = this.#senderIn(checked.transaction);
    const result = await inSendSpan(this.#transport, false, this.#clock, async (count) => {
      const { message } = command;
      const answer =
        message instanceof InvalidMessageError
          ? refusedWith(message)
          : await sender.sendAlone(withSendOptions(message, checked, currentTraceContext()));
      return this.#conclude(command, answer, count);
    });
    if (!result.ok) throw withId(result.error, result.id);
    return { messageId: result.messageId, id: result.id };
  }

  async publishEach<Item>(
    items: Iterable<Item> | AsyncIterable<Item>,
    commandOf: (item: Item) => TypedCommand,
    options: PublishOptions | undefined,
    call: string,
  ): Promise<PublishResult[]> {
    const checked = checkPublishOptions(options, call);
    // The caller may empty its buffer as soon as this call has returned.
    const source = Array.isArray(items) || items instanceof Set ? [...items] : items;
    const sender = this.#senderIn(checked.transaction);
    const sending = inSendSpan(this.#transport, true, this.#clock, async (count) => {
      const traceContext = currentTraceContext();
      const batcher = new Batcher(sender, this.#clock);
      const results: PublishResult[] = [];
      let limits: TransportLimits | TransportError | undefined;

      const add = async (command: Prepared): Promise<void> => {
        const index = results.length++;
        const onAnswer = (answer: PublishEnding) => {
          results[index] = this.#conclude(command, answer, count);
        };
        if (command.message instanceof InvalidMessageError)
          return onAnswer(refusedWith(command.message));
        limits ??= await sender.limits();
        if (limits instanceof TransportError) return onAnswer({ value: limits, attempts: 0 });
        const message = withSendOptions(command.message, checked, traceContext);
        const size = sender.sizeOf(message);
        const refusal = beyondLimits(size, checked.delayMs, limits);
        if (refusal) return onAnswer(refusedWith(refusal));
        await batcher.add({ message, size, onAnswer }, limits);
      };

      try {
        for await (const item of source) await add(this.#prepare(commandOf(item)));
      } catch (cause) {
        // Every command that was taken from the source is still sent and audited.
        await batcher.flush();
        throw results.every(({ ok }) => ok) ? cause : new PublishAllError(results, { cause });
      }
      await batcher.flush();
      return results;
    });
    return awaitedBy(checked.transaction, sending);
  }

  #senderIn(transaction: Transaction | undefined): Sender {
    if (!transaction) return this.#defaultSender;
    if (!this.#transport.inTransaction) {
      throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
    }
    // A statement that failed has ended its transaction, so retrying will not help.
    const policy = { ...this.#policy, maxAttempts: 1 };
    return new Sender(this.#transport.inTransaction(transaction), policy, this.#clock);
  }

  #prepare({ command, kind }: TypedCommand, id = this.#clock.uuid()): Prepared {
    const { onAudit, deduplicationId, groupId } = this.#hooks;
    const { contract, type } = kind;
    const { name, idempotencyKey } = contract;
    const { encoded, identity } =
      onAudit || hasSubject(contract)
        ? encodeJob(command, contract, this.#readBody)
        : { encoded: tryEncodeAs(command, contract, this.#readBody), identity: NO_IDENTITY };
    const { identifiers } = identity;
    if (!encoded.ok) return { id, contract: name, identifiers, message: encoded.error };
    const [subject] = identity.subjects;
    const message: Writable<Omit<OutgoingMessage, 'body'>> = {
      deduplicationId: deduplicationId
        ? brokerId('deduplicationId', deduplicationId(command, type), kind.scope)
        : (ownDeduplicationId(id, kind.mark, !idempotencyKey) ??
          brokerId('id', id, [null, name, type])),
      groupId: subject === undefined ? kind.commonGroupId : groupOfSubject(subject),
      hasDefaultGroup: !groupId,
      type,
    };
    if (groupId) message.groupId = brokerId('groupId', groupId(command, type), []);
    else if (subject === undefined) message.hasCommonGroup = true;
    if (!idempotencyKey) message.publishId = id;
    if (this.#storesMessages && subject !== undefined) {
      message.subject = subject;
      message.subjectHashes = identity.subjects.map(subjectHash);
    }
    return { id, contract: name, identifiers, message: withBody(message, encoded.value) };
  }

  #conclude(
    { id, contract, identifiers }: Prepared,
    { value: answer, attempts, isRefused }: PublishEnding,
    count: CountMessage,
  ): PublishResult {
    const { onAudit } = this.#hooks;
    const failed = answer instanceof InvalidMessageError || answer instanceof TransportError;
    const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
    if (onAudit) {
      void callAuditHook(onAudit, {
        at: new Date(this.#clock.now()),
        event: isRefused ? 'refused' : failed ? 'failed' : 'published',
        contract,
        destination: this.#transport.destination,
        identifiers,
        attempts,
        messageId,
        reason: error?.code,
        paths: maskedPathsOf(error),
      });
    }
    const result: PublishResult = error ? { ok: false, error, id } : { ok: true, messageId, id };
    count(result, attempts > 0);
    return result;
  }
}

/**
 * Publishing to an outbox never calls the broker, so only the relay learns what is too large. The
 * outbox must therefore do the offloading.
 */
function withOffload(transport: Transport, offload: Offload | undefined): Transport {
  const offloader = offloaderOf(offload);
  if (!offloader || offloader === Object(transport)['~offloader']) return transport;
  if (!transport.inTransaction) return offloading(transport, offloader);
  throw new TypeError(
    'Give offload to the outbox, as in store.outbox({ name, transport, offload }).',
  );
}

function withSendOptions(
  message: Writable<OutgoingMessage>,
  { delayMs, native }: CheckedOptions,
  traceContext: Record<string, string>,
): OutgoingMessage {
  message.delayMs = delayMs || undefined;
  message.native = native;
  message.traceContext = traceContext;
  return message;
}

/**
 * Like a group of the user's, it is not scoped by contract, so that an order's `created` and
 * `cancelled` keep their order. The subjects 7 and "7" are the same, as they are to erasure.
 */
function groupOfSubject(subject: unknown): string {
  return brokerId('groupId', JSON.stringify([String(subject)]), []);
}

/** Each broker has rules for the length and characters of an id, and a hash meets them all. */
function brokerId(option: string, id: string, scope: readonly unknown[]): string {
  if (typeof id !== 'string' || id === '') {
    throw new TypeError(`${option} must return a string that is not empty.`);
  }
  return sha256(JSON.stringify([...scope, id]));
}
