// Lets calls that are in flight together share a round trip, and so a commit. A batch is whatever
// has gathered while earlier ones were at the server, so a lone call waits for nothing.
import { systemClock } from '../clock.js';

/** With a second, a call seldom waits a whole round trip. A full batch goes regardless. */
const MOST_AT_THE_SERVER = 2;
/** How long calls wait for slow batches, whose connections may have gone silent. */
const LONGEST_WAIT_MS = 25;

interface WaitingCall<Item, Answer> {
  readonly item: Item;
  resolve(answer: Answer | Promise<Answer>): void;
  reject(error: unknown): void;
}

export interface Batching<Item, Answer> {
  readonly most: number;
  /** It answers by position. */
  send(items: Item[]): Promise<(Answer | Promise<Answer>)[]>;
  /** Two items that share one of these names go in different batches. */
  namesOf?(item: Item): readonly string[];
  /** A large one goes alone, so that no other waits for it. */
  isLarge?(item: Item): boolean;
}

export class Batches<Item, Answer> {
  readonly #batching: Batching<Item, Answer>;
  #waiting: WaitingCall<Item, Answer>[] = [];
  /** Counts those that are worth waiting for. A Set's outgrown tables would keep every batch alive. */
  #atTheServer = { count: 0 };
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

  /** After the promises that are due now: the jobs of one batch come to their next call together. */
  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    process.nextTick(() => {
      this.#isScheduled = false;
      this.#sendWhatMayGo();
    });
  }

  #sendWhatMayGo(): void {
    while (this.#waiting.length >= this.#batching.most) void this.#sendBatch();
    if (this.#waiting.length > 0 && this.#atTheServer.count < MOST_AT_THE_SERVER) {
      void this.#sendBatch();
    }
    if (this.#waiting.length === 0) return;
    this.#cancelTimer ??= systemClock.setTimer(LONGEST_WAIT_MS, () => {
      this.#atTheServer = { count: 0 };
      this.#sendWhatMayGo();
    });
  }

  async #sendBatch(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const batch = this.#takeBatch();
    const atTheServer = this.#atTheServer;
    atTheServer.count++;
    try {
      const answers = await this.#batching.send(batch.map(({ item }) => item));
      for (let at = 0; at < batch.length; at++) batch[at].resolve(answers[at]);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    atTheServer.count--;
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
