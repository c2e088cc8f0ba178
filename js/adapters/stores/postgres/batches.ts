// Lets writes that are in flight together share a statement, and so a commit. A batch is whatever
// has gathered while earlier ones were at the server, so a lone write waits for nothing.
import { systemClock } from '../../../clock.js';

/** Beyond this a statement saves little more, and the server would idle while Node fills it. */
const MOST_IN_A_BATCH = 32;
/** With a second, a write seldom waits a whole round trip. A full batch goes regardless. */
const MOST_AT_THE_SERVER = 2;
/** How long writes wait for slow batches, whose connections may have gone silent. */
const LONGEST_WAIT_MS = 25;

/**
 * SQLSTATEs of a statement that was rolled back for what may be one write's fault: a value, a
 * constraint, a deadlock, a policy, a size, a lock, `statement_timeout`, a trigger.
 */
const REFUSED = /^(22|23|40[0P]01|42501|54|55P03|57014|P0)/;

interface Waiting<Write, Answer> {
  readonly write: Write;
  resolve(answer: Answer | Promise<Answer>): void;
  reject(error: unknown): void;
}

export interface Senders<Write, Answer> {
  /** Answers by position. A write that has no answer was left undone. */
  together(writes: Write[]): Promise<(Answer | undefined)[]>;
  /** For a write that `together` has left undone, or that has no company. */
  alone(write: Write, wasLeft: boolean): Promise<Answer>;
}

export class Batches<Write, Answer> {
  readonly #senders: Senders<Write, Answer>;
  readonly #waiting: Waiting<Write, Answer>[] = [];
  /** Those that are worth waiting for. */
  readonly #atTheServer = new Set<object>();
  #isScheduled = false;
  #cancelTimer: (() => void) | undefined;

  constructor(senders: Senders<Write, Answer>) {
    this.#senders = senders;
  }

  send(write: Write): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ write, resolve, reject });
      this.#schedule();
    });
  }

  /** After the promises that are due now: the jobs of one batch come to their next write together. */
  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    process.nextTick(() => {
      this.#isScheduled = false;
      this.#sendWhatMayGo();
    });
  }

  #sendWhatMayGo(): void {
    while (this.#waiting.length >= MOST_IN_A_BATCH) void this.#sendBatch();
    if (this.#waiting.length === 0) return;
    if (this.#atTheServer.size < MOST_AT_THE_SERVER) return void this.#sendBatch();
    this.#cancelTimer ??= systemClock.setTimer(LONGEST_WAIT_MS, () => {
      this.#atTheServer.clear();
      this.#sendWhatMayGo();
    });
  }

  async #sendBatch(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const batch = this.#waiting.splice(0, MOST_IN_A_BATCH);
    this.#atTheServer.add(batch);
    try {
      if (batch.length > 1) await this.#sendTogether(batch);
      else batch[0].resolve(await this.#senders.alone(batch[0].write, false));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    this.#atTheServer.delete(batch);
    if (this.#waiting.length > 0) this.#schedule();
  }

  async #sendTogether(batch: Waiting<Write, Answer>[]): Promise<void> {
    let answers: (Answer | undefined)[] = [];
    try {
      answers = await this.#senders.together(batch.map(({ write }) => write));
    } catch (error) {
      // It may have been committed. Sent again, a claim would take its own lease for another's.
      if (!REFUSED.test(Object(error).code)) throw error;
    }
    for (const [at, { write, resolve }] of batch.entries()) {
      resolve(answers[at] ?? this.#senders.alone(write, true));
    }
  }
}
