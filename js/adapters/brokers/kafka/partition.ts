import { controllerUnder } from '../../../transport/worker.js';
import type { KafkaRecord } from './client.js';

/**
 * A partition is paused when its unsettled records reach either of these limits. It is resumed when
 * they are below half of both.
 */
const MOST_RECORDS = 10_000;
const MOST_BYTES = 16 * 1024 * 1024;

/** The records that a worker has received from one partition, in one unbroken run of fetches. */
export class Partition {
  /** Aborts when this worker must not start any more of these records. */
  readonly released: AbortController;
  committed: string | undefined;
  isPaused = false;
  /** The size of each record that is not settled, by its offset. The earliest comes first. */
  readonly #unsettled = new Map<string, number>();
  #bytes = 0;
  #lastOffset = '-1';

  constructor(ending: AbortSignal) {
    this.released = controllerUnder(ending);
  }

  /**
   * Whether a record comes after all those received so far. If not, the client has rewound, as it
   * does after a rebalance.
   */
  isFollowedBy({ offset }: KafkaRecord): boolean {
    return BigInt(offset) > BigInt(this.#lastOffset);
  }

  add({ offset, key, value }: KafkaRecord): void {
    const bytes = (key?.length ?? 0) + (value?.length ?? 0);
    this.#unsettled.set(offset, bytes);
    this.#bytes += bytes;
    this.#lastOffset = offset;
  }

  settle({ offset }: KafkaRecord): void {
    this.#bytes -= this.#unsettled.get(offset) ?? 0;
    this.#unsettled.delete(offset);
  }

  /** The offset that is safe to commit: every record before it is settled. */
  get committable(): string {
    const [first] = this.#unsettled.keys();
    return first ?? String(BigInt(this.#lastOffset) + 1n);
  }

  /** Whether there is an offset to commit, or a position from which fetching is to resume. */
  get isUnderWay(): boolean {
    return this.isPaused || this.committable !== this.committed;
  }

  get shouldPause(): boolean {
    const share = Math.max(this.#unsettled.size / MOST_RECORDS, this.#bytes / MOST_BYTES);
    return share >= (this.isPaused ? 0.5 : 1);
  }
}
