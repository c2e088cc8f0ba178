import { EventEmitter, once } from 'node:events';
import { shareAcrossCopies } from '../../../brand.js';
import { type Clock, systemClock } from '../../../clock.js';
import { optionalObject, optionalType, refuseFunctions, refuseUnknown } from '../../../options.js';
import type { Consumer, Outcome } from '../../../transport/delivery.js';
import { beyondLimits, checkDelay } from '../../../transport/limits.js';
import type { OutgoingMessage, Transport, TransportLimits } from '../../../transport/transport.js';

const TIMER_SLACK_MS = 2;

/** A message in a `memoryTransport`, with its current state. */
export interface MemoryMessage {
  /** `m1` for the first message, `m2` for the second, and so on. */
  readonly id: string;
  readonly body: Buffer;
  /** The delay that the message was published with. */
  readonly delayMs: number;
  /** The kind of job, which a router uses to choose a handler. */
  readonly type: string | undefined;
  /** The `native` options that the message was published with. */
  readonly native: object | undefined;
  /** A message is `settled` once it is completed, a duplicate or dead-lettered. */
  readonly state: 'ready' | 'delayed' | 'in-flight' | 'settled';
  /** What the consumer answered to each delivery. */
  readonly outcomes: readonly Outcome[];
}

interface InjectOptions {
  /** How long the message waits before it is ready. Default 0. */
  readonly delayMs?: number | undefined;
  /** The kind of job, which a router uses to choose a handler. Default: none. */
  readonly type?: string | undefined;
}

/** A queue in this process, for tests. It delivers at least once, and does not deduplicate. */
export interface MemoryTransport extends Transport {
  /** Every message that the queue has received, including settled ones, oldest first. */
  readonly messages: readonly MemoryMessage[];
  send(message: OutgoingMessage): Promise<{ messageId: string }>;
  /** Enqueues any bytes, as a producer with no contract might. */
  inject(body: string | Uint8Array, options?: InjectOptions): MemoryMessage;
  /** Enqueues a copy under a new id, as a producer's retry does. */
  duplicate(id: string): MemoryMessage;
  /** Holds a message back for `ms` from now. */
  delay(id: string, ms: number): void;
  /** Makes a message ready now, whatever its state, as a lost acknowledgement does. */
  redeliver(id: string): void;
  /** Hands one message to a consumer now, whatever its state, and acts on the outcome. */
  deliver<Result>(id: string, consumer: Consumer<Result>): Promise<Outcome<Result>>;
  /**
   * Resolves once every message is settled. Rejects if that takes longer than `timeoutMs` (default
   * 30 s).
   */
  drained(options?: { readonly timeoutMs?: number | undefined }): Promise<void>;
}

/**
 * Makes an in-memory queue for tests. `limits` imitates a broker's limits, such as
 * `{ maxDelayMs: 900_000 }`. By default there are none.
 */
export function memoryTransport(limits: TransportLimits = {}): MemoryTransport {
  const { maxBytes, maxDelayMs = Infinity, maxBatchCount, maxBatchBytes, ...rest } = limits;
  refuseUnknown(rest, 'memoryTransport');
  refuseFunctions(limits, 'limits');
  return new MemoryQueue({ maxBytes, maxDelayMs, maxBatchCount, maxBatchBytes });
}

interface Stored extends MemoryMessage {
  state: MemoryMessage['state'];
  readonly outcomes: Outcome[];
}

/** What a message carries beside its body. */
type Extras = Partial<
  Pick<OutgoingMessage, 'traceContext' | 'type' | 'native' | 'jobKey' | 'publishedAt' | 'publishId'>
>;

interface Slot {
  readonly message: Stored;
  readonly enqueuedAt: number;
  readonly extras: Extras;
  cancelTimer?: () => void;
  /**
   * Rises with each change of state. As with an SQS receipt handle, only the latest delivery may
   * settle the message.
   */
  turn: number;
}

/** @internal */
export class MemoryQueue implements MemoryTransport {
  readonly system = 'memory';
  readonly limits: () => TransportLimits;
  readonly #clock: Clock;
  readonly #slots = new Map<string, Slot>();
  readonly #ready = new Set<string>();
  /**
   * One iterator is reused, because a new one would step over every deleted entry to reach the
   * first.
   */
  readonly #cursor = this.#ready.values();
  #oldestReady: string | undefined;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #unsettled = 0;
  #deliveries = 0;

  constructor(limits: TransportLimits, clock: Clock = systemClock) {
    this.#clock = clock;
    this.limits = () => limits;
  }

  get messages(): MemoryMessage[] {
    return Array.from(this.#slots.values(), (slot) => slot.message);
  }

  /** Checks the limits as a broker would, since a test may call this without a producer. */
  async send({ body, delayMs = 0, ...extras }: OutgoingMessage) {
    const refusal = beyondLimits(body.length, delayMs, this.limits());
    if (refusal) throw refusal;
    return { messageId: this.#add(body, delayMs, extras).id };
  }

  inject(body: string | Uint8Array, options: InjectOptions = {}): MemoryMessage {
    optionalObject(options, "inject's options", '{ delayMs: 5000 }');
    const { delayMs, type, ...rest } = options;
    refuseUnknown(rest, 'inject');
    if (typeof (type ?? '') !== 'string') throw new TypeError('type must be a string.');
    return this.#add(body, checkDelay(delayMs), { type });
  }

  duplicate(id: string): MemoryMessage {
    const { message, extras } = this.#find(id);
    return this.#add(message.body, 0, extras);
  }

  delay(id: string, ms: number): void {
    if (!(ms >= 0)) throw new TypeError('A delay must be a number of milliseconds, 0 or more.');
    const slot = this.#find(id);
    this.#move(slot, ms === 0 ? 'ready' : 'delayed');
    if (ms === 0) return;
    const dueAt = this.#clock.now() + ms;
    const makeReady = () => this.#move(slot, 'ready');
    this.#after(ms, slot, () => {
      // A timer may fire a millisecond early, and the store would then answer NOT_DUE.
      const earlyMs = dueAt - this.#clock.now();
      if (earlyMs > 0 && earlyMs <= TIMER_SLACK_MS) this.#after(TIMER_SLACK_MS, slot, makeReady);
      else makeReady();
    });
  }

  #after(ms: number, slot: Slot, act: () => void): void {
    slot.cancelTimer = this.#clock.setTimer(ms, act, { isBackground: true });
  }

  redeliver(id: string): void {
    this.delay(id, 0);
  }

  async deliver<Result>(
    id: string,
    consumer: Pick<Consumer<Result>, 'process'>,
  ): Promise<Outcome<Result>> {
    const slot = this.#find(id);
    const { message, enqueuedAt, extras } = slot;
    const { traceContext, type, jobKey, publishedAt, publishId } = extras;
    const delivery = {
      system: this.system,
      messageId: id,
      enqueuedAt,
      traceContext,
      type,
      jobKey,
      publishedAt,
      publishId,
      native: message,
    };
    this.#deliveries++;
    this.#move(slot, 'in-flight');
    const { turn } = slot;
    try {
      const outcome = await consumer.process(message.body, delivery);
      message.outcomes.push(outcome);
      if (slot.turn !== turn) return outcome;
      // Always wait at least 1 ms, so that a job that keeps failing cannot starve the event loop.
      if ('delayMs' in outcome) this.delay(id, Math.max(outcome.delayMs, 1));
      else this.#move(slot, 'settled');
      return outcome;
    } finally {
      this.#deliveries--;
      this.#events.emit('change');
    }
  }

  async drained(options: { timeoutMs?: number | undefined } = {}): Promise<void> {
    const { timeoutMs = 30_000, ...rest } = options;
    optionalType(options, 'object', "drained's options");
    refuseUnknown(rest, 'drained');
    optionalType(timeoutMs, 'number', 'timeoutMs');
    const deadline = new AbortController();
    const cancelTimer = this.#clock.setTimer(timeoutMs, () => deadline.abort());
    try {
      while (this.#unsettled + this.#deliveries > 0) await this.changed(deadline.signal);
    } catch {
      const open = this.messages.filter(({ state }) => state !== 'settled');
      const some = open.slice(0, 5).map(({ id, state }) => `${id} is ${state}`);
      throw new Error(
        `Not drained after ${timeoutMs} ms, with ${open.length} unsettled: ${some.join(', ')}. ` +
          "A ready message needs a running memoryWorker; a delayed one waits in real time, for its publish delay or the consumer's retry.baseMs.",
      );
    } finally {
      cancelTimer();
    }
  }

  /** The id of the message that has been ready the longest. */
  get next(): string | undefined {
    if (this.#ready.size > 0) this.#oldestReady ??= this.#cursor.next().value;
    return this.#oldestReady;
  }

  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#events, 'change', { signal });
  }

  #add(body: string | Uint8Array, delayMs: number, extras: Extras): Stored {
    const id = `m${this.#slots.size + 1}`;
    const message: Stored = {
      id,
      body: Buffer.from(body),
      delayMs,
      type: extras.type,
      native: extras.native,
      state: 'settled',
      outcomes: [],
    };
    this.#slots.set(id, { message, enqueuedAt: this.#clock.now(), extras, turn: 0 });
    this.delay(id, delayMs);
    return message;
  }

  #find(id: string): Slot {
    const slot = this.#slots.get(id);
    if (!slot) throw new TypeError(`This queue has no message with the id ${id}.`);
    return slot;
  }

  #move(slot: Slot, state: MemoryMessage['state']): void {
    const { message } = slot;
    slot.cancelTimer?.();
    slot.turn++;
    this.#unsettled += Number(state !== 'settled') - Number(message.state !== 'settled');
    message.state = state;
    if (state === 'ready') this.#ready.add(message.id);
    else this.#ready.delete(message.id);
    if (state !== 'ready' && message.id === this.#oldestReady) this.#oldestReady = undefined;
    this.#events.emit('change');
  }
}
shareAcrossCopies(MemoryQueue, 'MemoryQueue');
