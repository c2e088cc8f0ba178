import { createHash, randomUUID } from 'node:crypto';
import { InvalidMessageError, tryEncodeForPublish } from '../index.js';
import { optionalFunction, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import {
  callAuditHook,
  type Identifiers,
  identifiersOf,
  maskedPathsOf,
} from '../telemetry/audit.js';
import { currentTraceContext } from '../telemetry/trace-context.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits, delayOf } from '../transport/limits.js';
import { Sender, type SendPolicy } from '../transport/sender.js';
import {
  type OutgoingMessage,
  type Receipt,
  TransportError,
  type TransportLimits,
} from '../transport/transport.js';
import type {
  Producer,
  ProducerAuditRecord,
  ProducerOptions,
  PublishResult,
} from './producer-api.js';
import { inSendSpan } from './send-span.js';

/** All that is needed of a command, read at once: its owner may go on to change the object. */
interface Prepared {
  readonly identifiers: Identifiers;
  readonly message: Omit<OutgoingMessage, 'delayMs' | 'traceContext'> | InvalidMessageError;
}

type Failure = InvalidMessageError | TransportError;

export function createProducer<Command>(options: ProducerOptions<Command>): Producer<Command> {
  const { contract, transport, onAudit, deduplicationId, groupId, retry, timeoutMs, ...rest } =
    options;
  refuseUnknown(rest, 'createProducer');
  if (typeof contract?.name !== 'string' || typeof transport?.send !== 'function') {
    throw new TypeError('createProducer needs a contract and a transport.');
  }
  optionalFunction(onAudit, 'onAudit');
  optionalFunction(deduplicationId, 'deduplicationId');
  optionalFunction(groupId, 'groupId');
  const sender = new Sender(transport, policyOf(retry, timeoutMs));

  /** Each broker has rules for the length and characters of an id, and a hash meets them all. */
  function brokerId(option: string, id: string): string {
    if (typeof id !== 'string' || id === '') {
      throw new TypeError(`${option} must return a string that is not empty.`);
    }
    return createHash('sha256')
      .update(JSON.stringify([contract.name, id]))
      .digest('hex');
  }

  function prepare(command: Command): Prepared {
    const encoded = tryEncodeForPublish(command, contract);
    const identifiers = onAudit ? identifiersOf(contract, command) : {};
    if (!encoded.ok) return { identifiers, message: encoded.error };
    const subject = contract.subject && Object(command)[contract.subject];
    const message = {
      body: encoded.value,
      deduplicationId: deduplicationId
        ? brokerId('deduplicationId', deduplicationId(command))
        : randomUUID(),
      groupId: brokerId('groupId', groupId ? groupId(command) : JSON.stringify([subject])),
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
        at: new Date(),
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
    delayMs: number,
  ): Promise<PublishResult[]> {
    return inSendSpan(transport, async (count) => {
      const extras = { delayMs: delayMs || undefined, traceContext: currentTraceContext() };
      const batcher = new Batcher(sender);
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
          count(result.ok ? undefined : result.error.code);
          results[index] = result;
        };
        if (command.message instanceof InvalidMessageError) {
          return settle('refused', command.message);
        }
        limits ??= await sender.limits();
        if (limits instanceof TransportError) return settle('failed', limits);
        const message = { ...command.message, ...extras };
        const size = transport.sizeOf?.(message) ?? message.body.length;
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

  return {
    async publish(command, publishOptions) {
      const delayMs = delayOf(publishOptions, 'publish');
      const [result] = await publishPrepared([prepare(command)], delayMs);
      if (!result.ok) throw result.error;
      return { messageId: result.messageId };
    },
    async publishAll(commands, publishOptions) {
      async function* prepared() {
        for await (const command of commands) yield prepare(command);
      }
      return publishPrepared(prepared(), delayOf(publishOptions, 'publishAll'));
    },
  };
}

function policyOf(retry: ProducerOptions<never>['retry'] = {}, timeoutMs = 30_000): SendPolicy {
  optionalObject(retry, 'retry', '{ maxAttempts: 1 }');
  const { maxAttempts = 4, baseMs = 500, maxMs = 60_000, ...rest } = retry;
  refuseUnknown(rest, 'retry');
  return {
    maxAttempts: wholeNumber(maxAttempts, 'retry.maxAttempts', 1),
    baseMs: wholeNumber(baseMs, 'retry.baseMs', 0),
    maxMs: wholeNumber(maxMs, 'retry.maxMs', 0),
    timeoutMs: wholeNumber(timeoutMs, 'timeoutMs', 1),
  };
}
