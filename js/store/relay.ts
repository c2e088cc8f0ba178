// Moves an outbox's messages to their broker. Every relay starts from the oldest message, and sends
// a group's next message only after the broker has confirmed the previous one. The first copy of
// each message therefore arrives in order, whatever happens to a relay. Relays take turns only to
// spare the broker duplicates.

import { backoffMs } from '../backoff.js';
import { type Clock, sleep } from '../clock.js';
import { optionalFunction, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { sha256 } from '../sha256.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits } from '../transport/limits.js';
import { concernsEveryMessage } from '../transport/parts.js';
import { DEFAULT_SEND_POLICY, Sender } from '../transport/sender.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../transport/transport.js';
import { reporter } from '../transport/worker.js';
import { asLabel } from './audit.js';
import { letterHash } from './keys.js';
import { offloading } from './offloading-transport.js';
import type { Offloader } from './offloads.js';
import type { JobRecords, OutboxRecords, Turn } from './records.js';
import { fromStored } from './results.js';

/** The options of `outbox.relay`. */
export interface RelayOptions {
  /** How often an idle relay looks for messages. Default 50 ms. */
  readonly pollMs?: number | undefined;
  /**
   * How long other relays wait before they take over from one that has died or is stuck. Default 10
   * s.
   */
  readonly leaseMs?: number | undefined;
  /**
   * Called with the error behind each pause and each dead letter. The relay carries on. Default:
   * `process.emitWarning`.
   */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** A relay that has been started. */
export interface RunningRelay {
  /**
   * Stops the relay, and resolves once the send in progress has ended. It is safe to call twice.
   */
  stop(): Promise<void>;
}

interface RelayParts {
  readonly records: OutboxRecords;
  readonly jobs: JobRecords;
  readonly name: string;
  readonly transport: Transport;
  readonly offloader: Offloader | undefined;
  readonly clock: Clock;
  readonly batchBytes: number;
}

interface WaitingMessage {
  readonly id: string;
  readonly message: OutgoingMessage;
  readonly subjectHashes: readonly string[];
}

type Refused = readonly [WaitingMessage, TransportError];

const BATCH_COUNT = 200;
const PAUSE_BACKOFF = { baseMs: 200, maxMs: 10_000 };
/**
 * After this many failed tries, the relay looks past a refused message to the next ones in its
 * group, since the refusal may concern only that message.
 */
const TRIES_BEFORE_LOOKING_PAST = 4;
/**
 * How many messages of one group are tried, to learn whether the broker refuses one or all of them.
 */
const MOST_REFUSED_ROUNDS = 10;
/** The sender does not retry. The relay does its own waiting, so that `stop` can interrupt it. */
const ONE_TRY = { ...DEFAULT_SEND_POLICY, maxAttempts: 1, maxMs: 0 };

export async function startRelay(
  parts: RelayParts,
  options: RelayOptions = {},
): Promise<RunningRelay> {
  optionalObject(options, "relay's options", '{ pollMs: 500 }');
  const { pollMs = 50, leaseMs = 10_000, onError, ...rest } = options;
  refuseUnknown(rest, 'relay');
  optionalFunction(onError, 'onError');
  wholeNumber(pollMs, 'pollMs', 1);
  const relay = new Relay(parts, wholeNumber(leaseMs, 'leaseMs', 1), reporter(onError));
  // This first statement makes a missing table or permission fail the call, not the background
  // loop.
  await relay.endTurn();
  const running = relay.run(pollMs);
  return {
    stop() {
      relay.stopping.abort();
      return running;
    },
  };
}

class Relay {
  readonly stopping = new AbortController();
  readonly #parts: RelayParts;
  readonly #turn: Turn;
  readonly #sender: Sender;
  readonly #report: (error: unknown) => void;
  /** It is looked up at most once for each batch. */
  #hasNewSizeLimit: boolean | undefined;

  constructor(parts: RelayParts, leaseMs: number, report: (error: unknown) => void) {
    const { name, transport, offloader, clock } = parts;
    this.#parts = parts;
    this.#turn = { name, token: clock.uuid(), leaseMs };
    this.#sender = new Sender(
      offloader ? offloading(transport, offloader) : transport,
      ONE_TRY,
      clock,
    );
    this.#report = report;
  }

  async run(pollMs: number): Promise<void> {
    const { signal } = this.stopping;
    const { clock } = this.#parts;
    for (let failures = 0; !signal.aborted; ) {
      try {
        const wasIdle = !(await this.#relayBatch(
          failures < TRIES_BEFORE_LOOKING_PAST ? 1 : MOST_REFUSED_ROUNDS,
        ));
        failures = 0;
        if (wasIdle) await sleep(pollMs, { signal, clock });
      } catch (error) {
        this.#report(error);
        if (signal.aborted) break;
        const askedMs = (error instanceof TransportError && error.retryAfterMs) || 0;
        // Give up the turn, since another relay may be able to reach the broker. A rate limit would
        // apply to that relay too, so the turn is then kept.
        if (error instanceof TransportError && !askedMs) await this.endTurn().catch(this.#report);
        const pauseMs = Math.max(askedMs, backoffMs(++failures, PAUSE_BACKOFF, clock.random));
        await sleep(pauseMs, { signal, clock });
      }
    }
    await this.endTurn().catch(this.#report);
  }

  endTurn(): Promise<void> {
    return this.#parts.records.endTurn(this.#turn);
  }

  /** False if there was nothing to send, or it is another relay's turn. */
  async #relayBatch(mostRefusedRounds: number): Promise<boolean> {
    const { records, clock, batchBytes } = this.#parts;
    const renewAt = clock.monotonic() + this.#turn.leaseMs / 2;
    const entries = await records.take(this.#turn, { count: BATCH_COUNT, bytes: batchBytes });
    const waiting = entries.map(({ id, body, delayMs, envelope, subjectHashes, createdAt }) => {
      const stored = fromStored(envelope) as OutgoingMessage;
      const message = {
        publishedAt: Math.floor(createdAt),
        ...stored,
        body,
        delayMs: delayMs || undefined,
        ...(this.#parts.offloader && { subjectHashes }),
      };
      return { id, message, subjectHashes };
    });
    const done: string[] = [];
    this.#hasNewSizeLimit = undefined;
    try {
      // A refusal may be caused by the credentials or the queue, and would then apply to every
      // message. So a message is blamed only if the broker accepts another and then refuses this
      // one again.
      let suspects: Refused[] = [];
      let refusedRounds = 0;
      for (const round of inRounds(waiting, this.#parts.transport)) {
        const { hasAccepted, refused } = await this.#sendRound(round, done);
        suspects.push(...refused);
        if (hasAccepted) {
          for (const [suspect] of suspects) {
            const [again] = (await this.#sendRound([suspect], done)).refused;
            if (again) await this.#deadLetter(again, done);
          }
          [suspects, refusedRounds] = [[], 0];
        } else if (suspects.length > 0 && ++refusedRounds === mostRefusedRounds) break;
        if (this.stopping.signal.aborted || clock.monotonic() > renewAt) break;
      }
      if (suspects.length > 0) throw suspects[0][1];
    } finally {
      if (done.length > 0) await records.remove(done);
    }
    return entries.length > 0;
  }

  /**
   * Adds to `done` the ids of the entries that can leave the outbox. Throws if the relay must wait
   * for the broker.
   */
  async #sendRound(round: WaitingMessage[], done: string[]) {
    const { records, clock, transport } = this.#parts;
    const limits = await this.#sender.limits();
    if (limits instanceof TransportError) throw limits;
    const maxDelayMs = transport.delaysInWorker ? 0 : (limits.maxDelayMs ?? 0);
    const early = round.filter(({ message }) => (message.delayMs ?? 0) > maxDelayMs);
    const held = early.map(({ id, message }) => ({
      id,
      forMs: (message.delayMs ?? 0) - maxDelayMs,
    }));
    if (held.length > 0) await records.holdBack(held);

    const batcher = new Batcher(this.#sender, clock, this.stopping.signal);
    const failed: Refused[] = [];
    const doneBefore = done.length;
    for (const waiting of round.filter((one) => !early.includes(one))) {
      const { id, message } = waiting;
      const onAnswer = ({ value }: { value: Receipt | TransportError }) => {
        if (value instanceof TransportError) failed.push([waiting, value]);
        else done.push(id);
      };
      const size = this.#sender.sizeOf(message);
      const refusal = beyondLimits(size, 0, limits);
      if (refusal) onAnswer({ value: refusal });
      else await batcher.add({ message, size, onAnswer }, limits);
    }
    await batcher.flush();
    const hasAccepted = done.length > doneBefore;
    for (const one of failed) if (one[1].blamesMessage) await this.#deadLetter(one, done);
    const outage = failed.map(([, error]) => error).find(concernsEveryMessage);
    if (outage) throw outage;
    return { hasAccepted, refused: failed.filter(([, error]) => !error.blamesMessage) };
  }

  async #deadLetter(
    [{ id, message, subjectHashes }, error]: Refused,
    done: string[],
  ): Promise<void> {
    // The broker's size limit may have changed since it was read. The next batch goes by the new one.
    this.#hasNewSizeLimit ??= await this.#sender.hasNewSizeLimit();
    if (this.#hasNewSizeLimit) throw error;
    const { body, type, jobKey, redriveOptions, publishedAt, publishId, deduplicationId } = message;
    const { groupId, hasDefaultGroup, hasCommonGroup } = message;
    const group = { groupId, hasDefaultGroup, hasCommonGroup };
    const { jobs, name: consumer } = this.#parts;
    const unread = { key: undefined, identifiers: {}, version: undefined, messageId: undefined };
    await jobs.deadLetter({
      type: 'deadLetter',
      message: {
        consumer,
        ...unread,
        subjectHashes,
        bytes: body.length,
        publishedAt,
      },
      reason: error.code,
      letter: {
        body,
        jobType: asLabel(type),
        hint: error.message,
        resend: { type, jobKey, redriveOptions, publishedAt, publishId, ...group },
      },
      letters: { consumers: [consumer], hashes: [letterHash(sha256(body), type, deduplicationId)] },
    });
    done.push(id);
    this.#report(error);
  }
}

/** Round n holds the n-th message of each group, so a round's messages may be sent together. */
function inRounds(all: WaitingMessage[], transport: Transport): WaitingMessage[][] {
  const rounds: WaitingMessage[][] = [];
  const counts = new Map<string, number>();
  for (const waiting of all) {
    const { message } = waiting;
    const groupId = transport.groupOf ? transport.groupOf(message) : message.groupId;
    const place = (groupId && counts.get(groupId)) || 0;
    if (groupId) counts.set(groupId, place + 1);
    rounds[place] ??= [];
    rounds[place].push(waiting);
  }
  return rounds;
}
