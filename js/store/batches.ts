// Lets concurrent calls share one round trip, and therefore one commit. A batch holds the calls
// that arrived while earlier batches were in flight, so a call that is alone is sent at once.
import { systemClock } from '../clock.js';

/**
 * Two batches may be in flight, so that a call need not wait for the previous batch's reply. A full
 * batch is sent however many are in flight.
 */
const MOST_BATCHES_IN_FLIGHT = 2;
/** How long calls wait for slow batches, whose connections may have gone silent. */
const LONGEST_WAIT_MS = 25;

interface WaitingCall<Item, Answer> {
  readonly item: Item;
  resolve(answer: Answer | Promise<Answer>): void;
  reject(error: unknown): void;
}

export interface Batching<Item, Answer> {
  readonly most: number;
  /** Sends one batch, and returns the answers in the order of the items. */
  send(items: Item[]): Promise<(Answer | Promise<Answer>)[]>;
  /** Two items that share one of these names go in different batches. */
  namesOf?(item: Item): readonly string[];
  /** A large item is sent alone, so that no other item waits for it. */
  isLarge?(item: Item): boolean;
}

export class Batches<Item, Answer> {
  readonly #batching: Batching<Item, Answer>;
  #waiting: WaitingCall<Item, Answer>[] = [];
  /**
   * Counts the batches in flight. It is replaced by a new counter when those batches are too slow
   * to wait for. A Set would not do, because its outgrown hash tables would keep every batch alive.
   */
  #inFlight = { count: 0 };
  #isScheduled = false;
  #cancelTimer: (() => void) | undefined;

  constructor(batching: Batching<Item, Answer>) {
    this.#batching = batching;
  }

  send(item: Item): Promise<Answer> {
    const { most, send, isLarge } = this.#batching;
    if (most === 1 || isLarge?.(item)) return send([item]).then(([answer]) => answer);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      this.#schedule();
    });
  }

  /**
   * Sends only after the pending promise callbacks have run. The jobs that one batch has answered
   * then all make their next call in time for the same batch.
   */
  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    process.nextTick(() => {
      this.#isScheduled = false;
      this.#sendReadyBatches();
    });
  }

  #sendReadyBatches(): void {
    while (this.#waiting.length >= this.#batching.most) void this.#sendBatch();
    if (this.#waiting.length > 0 && this.#inFlight.count < MOST_BATCHES_IN_FLIGHT) {
      void this.#sendBatch();
    }
    if (this.#waiting.length === 0) return;
    this.#cancelTimer ??= systemClock.setTimer(LONGEST_WAIT_MS, () => {
      this.#inFlight = { count: 0 };
      this.#sendReadyBatches();
    });
  }

  async #sendBatch(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const batch = this.#takeBatch();
    const inFlight = this.#inFlight;
    inFlight.count++;
    try {
      const answers = await this.#batching.send(batch.map(({ item }) => item));
      for (let at = 0; at < batch.length; at++) batch[at].resolve(answers[at]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    inFlight.count--;
    if (this.#waiting.length > 0) this.#schedule();
  }

  #takeBatch(): WaitingCall<Item, Answer>[] {
    const { most, namesOf } = this.#batching;
    const first = this.#waiting.splice(0, most);
    if (!namesOf || first.length === 1) return first;
    const taken = new Set<string>();
    const batch: WaitingCall<Item, Answer>[] = [];
    const later: WaitingCall<Item, Answer>[] = [];
    for (const waiting of first) {
      const count = taken.size;
      const names = namesOf(waiting.item);
      for (const name of names) taken.add(name);
      (taken.size === count + names.length ? batch : later).push(waiting);
    }
    this.#waiting.unshift(...later);
    return batch;
  }
}
