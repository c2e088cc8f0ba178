import { controllerUnder } from '../../../transport/worker.js';
import type { KafkaRecord } from './client.js';

/** With this much unsettled, a partition is paused until half of it is settled. */
const MOST_RECORDS = 10_000;
const MOST_BYTES = 16 * 1024 * 1024;

/** What a worker holds of one partition, from one place in it on. */
export class Partition {
  /** Aborts when its records are no longer this worker's to start. */
  readonly released: AbortController;
  committed: string | undefined;
  isPaused = false;
  /** The size of each record that is not settled, by its offset. The earliest comes first. */
  readonly #unsettled = new Map<string, number>();
  #bytes = 0;
  #last = '-1';

  constructor(ending: AbortSignal) {
    this.released = controllerUnder(ending);
  }

  /** Otherwise the client has gone back, as it does after a rebalance. */
  isFollowedBy({ offset }: KafkaRecord): boolean {
    return BigInt(offset) > BigInt(this.#last);
  }

  add({ offset, key, value }: KafkaRecord): void {
    const bytes = (key?.length ?? 0) + (value?.length ?? 0);
    this.#unsettled.set(offset, bytes);
    this.#bytes += bytes;
    this.#last = offset;
  }

  settle({ offset }: KafkaRecord): void {
    this.#bytes -= this.#unsettled.get(offset) ?? 0;
    this.#unsettled.delete(offset);
  }

  /** Every record before this offset is settled. */
  get committable(): string {
    const [first] = this.#unsettled.keys();
    return first ?? String(BigInt(this.#last) + 1n);
  }

  get shouldPause(): boolean {
    const share = Math.max(this.#unsettled.size / MOST_RECORDS, this.#bytes / MOST_BYTES);
    return share >= (this.isPaused ? 0.5 : 1);
  }
}
