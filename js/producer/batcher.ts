import type { Answer, Sender } from './sender.js';
import { type OutgoingMessage, TransportError, type TransportLimits } from './transport.js';

const DEFAULT_BATCH_COUNT = 100;
/** With the broker down, a long list would otherwise sit through the retries of every batch. */
const MAX_FAILED_BATCHES = 3;

interface Entry {
  readonly message: OutgoingMessage;
  readonly size: number;
  readonly onAnswer: (answer: Answer) => void;
}

/** Fills batches up to a queue's limits and sends them in order, one at a time. */
export class Batcher {
  readonly #sender: Sender;
  #batch: Entry[] = [];
  #bytes = 0;
  #failedBatches = 0;
  #lastError: TransportError | undefined;

  constructor(sender: Sender) {
    this.#sender = sender;
  }

  /** Sends the batch so far if this entry does not fit in it. */
  async add(entry: Entry, limits: TransportLimits): Promise<void> {
    const { maxBatchCount = DEFAULT_BATCH_COUNT, maxBatchBytes = Infinity } = limits;
    if (this.#batch.length >= maxBatchCount || this.#bytes + entry.size > maxBatchBytes) {
      await this.flush();
    }
    this.#batch.push(entry);
    this.#bytes += entry.size;
  }

  async flush(): Promise<void> {
    const batch = this.#batch.splice(0);
    this.#bytes = 0;
    if (batch.length === 0) return;
    const answers = await this.#send(batch.map(({ message }) => message));
    for (const [index, { onAnswer }] of batch.entries()) onAnswer(answers[index]);
  }

  async #send(messages: OutgoingMessage[]): Promise<Answer[]> {
    const cause = this.#lastError;
    if (cause && this.#failedBatches >= MAX_FAILED_BATCHES) {
      const text = `Not tried: ${MAX_FAILED_BATCHES} batches in a row had failed. ${cause.message}`;
      const value = new TransportError(cause.code, text, {
        cause,
        retryAfterMs: cause.retryAfterMs,
      });
      return messages.map(() => ({ value, attempts: 0 }));
    }
    const answers = await this.#sender.send(messages);
    const outages = answers.flatMap(({ value }) =>
      value instanceof TransportError && value.retryable ? [value] : [],
    );
    this.#failedBatches = outages.length === messages.length ? this.#failedBatches + 1 : 0;
    this.#lastError = outages.at(-1);
    return answers;
  }
}
