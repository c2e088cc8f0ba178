import { sleep } from '../../../clock.js';
import type { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import type { Lanes } from '../../../transport/lanes.js';
import { answerOf } from '../../../transport/watchdog.js';
import { controllerUnder, type WorkerSettings } from '../../../transport/worker.js';
import { type Batch, errorCodeOf, type GroupMember } from './client.js';
import { Partition } from './partition.js';
import { deliveryOf } from './record.js';

interface SessionParts extends WorkerSettings {
  readonly topic: string;
  readonly member: GroupMember;
  readonly lanes: Lanes;
  readonly gate: ConcurrencyGate;
  readonly stopping: AbortSignal;
}

/** What has been settled since the last commit comes again after a crash, and is found a duplicate. */
const COMMIT_EVERY_MS = 500;
/** ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID and REBALANCE_IN_PROGRESS. The next owner commits instead. */
const OF_A_REBALANCE: readonly unknown[] = [22, 25, 27];

/**
 * A worker's life as one member of its group. The client's handler only takes records over, so it
 * goes on polling however long a job or a backoff takes.
 *
 * Nothing here has to notice a rebalance in time. A worker that runs on with a partition that it has
 * lost meets the new owner at the store, and neither starts a record before the key's last has ended.
 */
export class Session {
  readonly #parts: SessionParts;
  readonly #ending: AbortController;
  readonly #partitions = new Map<number, Partition>();
  #fault: unknown;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#ending = controllerUnder(parts.stopping);
  }

  async start(): Promise<this> {
    const started = this.#parts.member.start(
      (batch) => this.#receive(batch),
      (fault) => this.#fail(fault),
    );
    await this.#inTime(started).catch((fault) => {
      this.#fail(fault);
      // A client that connects after all must not stay in the group.
      void started.finally(() => this.#parts.member.leave()).catch(() => {});
      throw fault;
    });
    return this;
  }

  /** Ends when the worker stops, or else by throwing why it can go no further. */
  async run(): Promise<void> {
    const { member, gate, clock } = this.#parts;
    const { signal } = this.#ending;
    while (!signal.aborted) {
      await sleep(COMMIT_EVERY_MS, { signal, clock });
      await this.#commit().catch((fault) => this.#fail(fault));
    }
    if (this.#fault === undefined) {
      await gate.idle();
      await this.#commit().catch((fault) => this.#fail(fault));
    }
    await this.#inTime(member.leave()).catch(() => {});
    if (this.#fault !== undefined) throw this.#fault;
  }

  #inTime<T>(call: Promise<T>): Promise<T> {
    return answerOf('Kafka', call, this.#parts);
  }

  #fail(fault: unknown): void {
    this.#fault ??= fault;
    this.#ending.abort();
  }

  #receive({ partition: number, messages }: Batch): void {
    const { topic, lanes } = this.#parts;
    if (messages.length === 0) return;
    if (this.#partitions.get(number)?.isFollowedBy(messages[0]) === false) {
      // While it stops, what is running is still to be committed.
      if (this.#ending.signal.aborted) return;
      this.#release(number);
    }
    const partition = this.#partitions.get(number) ?? new Partition(this.#ending.signal);
    this.#partitions.set(number, partition);
    for (const record of messages) {
      const { key, value, offset } = record;
      partition.add(record);
      if (value === null) partition.settle(record);
      else {
        void lanes.add(key ? `${number} ${key.toString('latin1')}` : `${number}:${offset}`, {
          released: partition.released.signal,
          read: () => [value, deliveryOf(record, topic, number)],
          settle: () => {
            partition.settle(record);
            if (partition.isPaused && !partition.released.signal.aborted) this.#pace(number);
          },
        });
      }
    }
    this.#pace(number);
  }

  #pace(number: number, isPaused = this.#partitions.get(number)?.shouldPause === true): void {
    const partition = this.#partitions.get(number);
    if (!partition || partition.isPaused === isPaused) return;
    partition.isPaused = isPaused;
    try {
      this.#parts.member.setPaused(number, isPaused);
    } catch (fault) {
      this.#fail(fault);
    }
  }

  #release(number: number): void {
    this.#pace(number, false);
    this.#partitions.get(number)?.released.abort();
    this.#partitions.delete(number);
  }

  async #commit(): Promise<void> {
    const { member } = this.#parts;
    for (const number of this.#partitions.keys()) if (!member.owns(number)) this.#release(number);
    const moved = [...this.#partitions]
      .map(([number, held]) => ({ held, partition: number, offset: held.committable }))
      .filter(({ held, offset }) => offset !== held.committed);
    if (moved.length === 0) return;
    try {
      await this.#inTime(member.commit(moved.map(({ held, ...offset }) => offset)));
      for (const { held, offset } of moved) held.committed = offset;
    } catch (error) {
      if (!OF_A_REBALANCE.includes(errorCodeOf(error))) throw error;
    }
  }
}
