import { sleep } from '../../../clock.js';
import type { WorkerSettings } from '../../../transport/worker.js';
import type { PubsubConnection } from './connection.js';

/** An id has up to 200 bytes or so, and such a request may have 512 KB. */
const IDS_IN_A_REQUEST = 2_000;
/** With this much unsettled, a worker takes no more until some of it has ended. */
const MOST_MESSAGES = 10_000;
const MOST_BYTES = 64 * 1024 * 1024;

interface LeaseParts extends WorkerSettings {
  readonly connection: PubsubConnection;
  readonly subscription: string;
  readonly deadlineSeconds: number;
}

/** Keeps the messages that a worker holds from other workers, for however long that is. */
export class Leases {
  readonly #parts: LeaseParts;
  /** The size of each, by its ack id. */
  readonly #held = new Map<string, number>();
  #bytes = 0;
  #toAcknowledge: string[] = [];
  #acknowledging: Promise<void> | undefined;
  readonly #extending = new Set<Promise<void>>();

  constructor(parts: LeaseParts) {
    this.#parts = parts;
  }

  get isFull(): boolean {
    return this.#held.size >= MOST_MESSAGES || this.#bytes >= MOST_BYTES;
  }

  /** They come with the subscription's own deadline, which may be shorter than ours. */
  take(sizes: ReadonlyMap<string, number>): void {
    for (const [ackId, bytes] of sizes) {
      this.#held.set(ackId, bytes);
      this.#bytes += bytes;
    }
    void this.#extend([...sizes.keys()]);
  }

  /** Those that end while one request is under way share the next. */
  acknowledge(ackId: string): void {
    this.#bytes -= this.#held.get(ackId) ?? 0;
    this.#held.delete(ackId);
    this.#toAcknowledge.push(ackId);
    this.#acknowledging ??= this.#acknowledgeAll();
  }

  /** It extends at each third of the time, so that one failed call loses nothing. */
  async keepUntil(signal: AbortSignal): Promise<void> {
    const { deadlineSeconds, clock } = this.#parts;
    for (;;) {
      await sleep((deadlineSeconds * 1000) / 3, { signal, clock });
      if (signal.aborted) break;
      await this.#extend([...this.#held.keys()]);
    }
    // An extension that arrived late would take a message back from the next worker.
    await Promise.all([this.#acknowledging, ...this.#extending]);
    await this.#setDeadline([...this.#held.keys()], 0);
  }

  #extend(ackIds: string[]): Promise<void> {
    const extending = this.#setDeadline(ackIds, this.#parts.deadlineSeconds);
    this.#extending.add(extending);
    return extending.then(() => void this.#extending.delete(extending));
  }

  async #setDeadline(all: string[], ackDeadlineSeconds: number): Promise<void> {
    const { connection, subscription, report } = this.#parts;
    const requests = Array.from({ length: Math.ceil(all.length / IDS_IN_A_REQUEST) }, () => {
      const request = { subscription, ackIds: all.splice(0, IDS_IN_A_REQUEST), ackDeadlineSeconds };
      return connection
        .call((it, options) => it.subscriber.modifyAckDeadline(request, options))
        .catch(report);
    });
    await Promise.all(requests);
  }

  /** One that fails comes again, and is found a duplicate. */
  async #acknowledgeAll(): Promise<void> {
    const { connection, subscription, report } = this.#parts;
    while (this.#toAcknowledge.length > 0) {
      const request = { subscription, ackIds: this.#toAcknowledge.splice(0, IDS_IN_A_REQUEST) };
      await connection
        .call((it, options) => it.subscriber.acknowledge(request, options))
        .catch(report);
    }
    this.#acknowledging = undefined;
  }
}
