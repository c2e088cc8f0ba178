// Takes commands through their checks and the broker's limits to a transport, and audits each.
import { encodeJob } from '../boundary/identity.js';
import { type Clock, systemClock } from '../clock.js';
import { type Contract, InvalidMessageError } from '../index.js';
import { optionalFunction, refuseUnknown } from '../options.js';
import { sha256 } from '../store/keys.js';
import { callAuditHook, type Identifiers, maskedPathsOf } from '../telemetry/audit.js';
import { currentTraceContext } from '../telemetry/sdk.js';
import type { Transaction } from '../transaction.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits } from '../transport/limits.js';
import { Sender, type SendPolicy } from '../transport/sender.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
  type TransportLimits,
} from '../transport/transport.js';
import {
  checkPublishOptions,
  type ProducerAuditRecord,
  type PublishOptions,
  policyOf,
  type SendingOptions,
} from './options.js';
import { type PublishResult, withId } from './results.js';
import { inSendSpan } from './telemetry.js';

type IdOfCommand = (command: unknown, type: string | undefined) => string;

export interface PublisherOptions extends SendingOptions {
  readonly deduplicationId?: IdOfCommand | undefined;
  readonly groupId?: IdOfCommand | undefined;
}

export interface TypedCommand {
  readonly command: unknown;
  readonly contract: Contract;
  readonly type: string | undefined;
  /** What a user's deduplication id is unique within. */
  readonly scope: readonly string[];
}

/** All that is needed of a command, read at once: its owner may go on to change the object. */
interface Prepared {
  readonly id: string;
  readonly contract: string;
  readonly identifiers: Identifiers;
  readonly message: Omit<OutgoingMessage, 'delayMs' | 'traceContext'> | InvalidMessageError;
}

type Answer = Receipt | InvalidMessageError | TransportError;

export class Publisher {
  readonly #transport: Transport;
  readonly #hooks: Pick<PublisherOptions, 'onAudit' | 'deduplicationId' | 'groupId'>;
  readonly #clock: Clock;
  readonly #policy: SendPolicy;
  readonly #usualSender: Sender;

  constructor(options: PublisherOptions) {
    const { transport, onAudit, deduplicationId, groupId, ...timing } = options;
    const { retry, timeoutMs, clock = systemClock, ...rest } = timing;
    refuseUnknown(rest, 'createProducer');
    this.#hooks = { onAudit, deduplicationId, groupId };
    for (const [name, hook] of Object.entries(this.#hooks)) optionalFunction(hook, name);
    this.#transport = transport;
    this.#clock = clock;
    this.#policy = policyOf(retry, timeoutMs);
    this.#usualSender = new Sender(transport, this.#policy, clock);
  }

  async publish(command: TypedCommand, options: PublishOptions | undefined) {
    const checked = checkPublishOptions(options, 'publish');
    const [result] = await this.#send([this.#prepare(command, checked.id)], checked, false);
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
    const prepare = (item: Item) => this.#prepare(commandOf(item));
    async function* prepared() {
      for await (const item of items) yield prepare(item);
    }
    return this.#send(prepared(), checked, true);
  }

  #senderIn(transaction: Transaction): Sender {
    if (!this.#transport.inTransaction) {
      throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
    }
    // A statement that failed has ended its transaction, so retrying will not help.
    const policy = { ...this.#policy, maxAttempts: 1 };
    return new Sender(this.#transport.inTransaction(transaction), policy, this.#clock);
  }

  #prepare({ command, contract, type, scope }: TypedCommand, id = this.#clock.uuid()): Prepared {
    const { deduplicationId, groupId } = this.#hooks;
    const { name } = contract;
    const { encoded, identity } = encodeJob(command, contract);
    const { identifiers } = identity;
    if (!encoded.ok) return { id, contract: name, identifiers, message: encoded.error };
    const [subject] = identity.subjects;
    const message = {
      body: encoded.value,
      deduplicationId: deduplicationId
        ? brokerId('deduplicationId', deduplicationId(command, type), scope)
        : brokerId('id', id, [null, name, type]),
      // A group that the user names may span contracts, as `created` and `cancelled` of one order do.
      groupId: groupId
        ? brokerId('groupId', groupId(command, type), [])
        : brokerId('groupId', JSON.stringify([subject]), [name]),
      hasDefaultGroup: !groupId,
      type,
      ...(!contract.idempotencyKey && { publishId: id }),
      ...(this.#transport.inTransaction && subject !== undefined && { subject }),
    };
    return { id, contract: name, identifiers, message };
  }

  #conclude(
    { id, contract, identifiers }: Prepared,
    event: ProducerAuditRecord['event'],
    answer: Answer,
    attempts: number,
  ): PublishResult {
    const { onAudit } = this.#hooks;
    const failed = answer instanceof InvalidMessageError || answer instanceof TransportError;
    const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
    if (onAudit) {
      void callAuditHook(onAudit, {
        at: new Date(this.#clock.now()),
        event,
        contract,
        destination: this.#transport.destination,
        identifiers,
        attempts,
        messageId,
        reason: error?.code,
        paths: maskedPathsOf(error),
      });
    }
    return error ? { ok: false, error, id } : { ok: true, messageId, id };
  }

  #send(
    commands: Iterable<Prepared> | AsyncIterable<Prepared>,
    { delayMs, native, transaction }: ReturnType<typeof checkPublishOptions>,
    isBatch: boolean,
  ): Promise<PublishResult[]> {
    const clock = this.#clock;
    const sender = transaction ? this.#senderIn(transaction) : this.#usualSender;
    return inSendSpan(this.#transport, isBatch, clock, async (count) => {
      const extras = { delayMs: delayMs || undefined, native, traceContext: currentTraceContext() };
      const batcher = new Batcher(sender, clock);
      const results: PublishResult[] = [];
      let limits: TransportLimits | TransportError | undefined;

      const add = async (command: Prepared): Promise<void> => {
        const index = results.length++;
        const settle = (event: ProducerAuditRecord['event'], answer: Answer, attempts = 0) => {
          const result = this.#conclude(command, event, answer, attempts);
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
      };

      try {
        for await (const command of commands) await add(command);
      } finally {
        // Even if the source fails, every command taken from it is sent and audited.
        await batcher.flush();
      }
      return results;
    });
  }
}

/** Each broker has rules for the length and characters of an id, and a hash meets them all. */
function brokerId(option: string, id: string, scope: readonly unknown[]): string {
  if (typeof id !== 'string' || id === '') {
    throw new TypeError(`${option} must return a string that is not empty.`);
  }
  return sha256(JSON.stringify([...scope, id]));
}
