import { type Clock, sleep } from '../clock.js';
import type { Answer, Sender } from './sender.js';
import { type OutgoingMessage, TransportError, type TransportLimits } from './transport.js';

const DEFAULT_BATCH_COUNT = 100;
/**
 * After this many batches in a row fail, the rest are not tried. With the broker down, a long list
 * would otherwise wait through the retries of every batch.
 */
const MAX_FAILED_BATCHES = 3;

interface BatchEntry {
  readonly message: OutgoingMessage;
  readonly size: number;
  readonly onAnswer: (answer: Answer) => void;
}

/** Fills batches up to a queue's limits and sends them in order, one at a time. */
export class Batcher {
  readonly #sender: Sender;
  readonly #clock: Clock;
  readonly #stopping: AbortSignal | undefined;
  #batch: BatchEntry[] = [];
  #bytes = 0;
  #sending: Promise<void> | undefined;
  #failedBatches = 0;
  /** Of the last batch's temporary failures, the one that asked for the longest wait. */
  #outage: TransportError | undefined;

  /** Once `stopping` has aborted, the entries that have not been sent never get an answer. */
  constructor(sender: Sender, clock: Clock, stopping?: AbortSignal) {
    this.#stopping = stopping;
    this.#sender = sender;
    this.#clock = clock;
  }

  /**
   * Adds an entry. If it does not fit in the current batch, that batch is sent first. The next
   * batch fills while the previous one is in flight.
   */
  async add(entry: BatchEntry, limits: TransportLimits): Promise<void> {
    const { maxBatchCount = DEFAULT_BATCH_COUNT, maxBatchBytes = Infinity } = limits;
    if (this.#batch.length >= maxBatchCount || this.#bytes + entry.size > maxBatchBytes) {
      await this.#sending;
      this.#sending = this.#sendBatch();
    }
    this.#batch.push(entry);
    this.#bytes += entry.size;
  }

  async flush(): Promise<void> {
    if (this.#sending) await this.#sending;
    await this.#sendBatch();
  }

  async #sendBatch(): Promise<void> {
    const batch = this.#batch.splice(0);
    this.#bytes = 0;
    if (batch.length === 0 || this.#stopping?.aborted) return;
    const answers = await this.#send(batch.map(({ message }) => message));
    for (const [index, { onAnswer }] of batch.entries()) onAnswer(answers[index]);
  }

  async #send(messages: OutgoingMessage[]): Promise<Answer[]> {
    const untried = this.#reasonNotToTry();
    if (untried) return messages.map(() => ({ value: untried, attempts: 0 }));
    if (this.#outage?.retryAfterMs) await sleep(this.#outage.retryAfterMs, { clock: this.#clock });

    const answers = await this.#sender.send(messages);
    const outages = answers.flatMap(({ value }) =>
      value instanceof TransportError && value.retryable ? [value] : [],
    );
    this.#failedBatches = outages.length === messages.length ? this.#failedBatches + 1 : 0;
    [this.#outage] = outages.sort((a, b) => (b.retryAfterMs ?? 0) - (a.retryAfterMs ?? 0));
    return answers;
  }

  #reasonNotToTry(): TransportError | undefined {
    const cause = this.#outage;
    if (!cause) return undefined;
    const { code, message, retryAfterMs } = cause;
    const because = (why: string) =>
      new TransportError(code, `Not tried: ${why}. ${message}`, { cause, retryAfterMs });
    if (!this.#sender.willWaitFor(cause)) {
      return because(`the broker had asked for a wait of ${retryAfterMs} ms`);
    }
    if (this.#failedBatches < MAX_FAILED_BATCHES) return undefined;
    return because(`${MAX_FAILED_BATCHES} batches in a row had failed`);
  }
}
