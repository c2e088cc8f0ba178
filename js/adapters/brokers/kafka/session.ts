import { sleep } from '../../../clock.js';
import type { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import type { Lanes } from '../../../transport/lanes.js';
import type { Supervisor } from '../../../transport/supervisor.js';
import { answerOf } from '../../../transport/watchdog.js';
import { controllerUnder, type WorkerSettings } from '../../../transport/worker.js';
import type { Batch } from './client.js';
import { errorCodeOf, explainToWorker, mayPass, withComplaint } from './errors.js';
import type { GroupMember } from './member.js';
import { Partition } from './partition.js';
import { deliveryOf } from './record.js';

interface SessionParts extends WorkerSettings {
  readonly topic: string;
  readonly member: GroupMember;
  readonly lanes: Lanes;
  readonly gate: ConcurrencyGate;
  readonly supervisor: Supervisor;
}

/**
 * How often offsets are committed. After a crash, the records settled since the last commit are
 * delivered again, and the store recognizes them as duplicates.
 */
const COMMIT_EVERY_MS = 500;
/**
 * ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID and REBALANCE_IN_PROGRESS. A commit that fails with one of
 * these is ignored, because the partition's next owner will commit.
 */
const REBALANCE_CODES: readonly unknown[] = [22, 25, 27];

/**
 * One period of a worker's membership in its consumer group. The client's batch handler only queues
 * the records, so the client goes on polling however long a job or a backoff takes.
 *
 * A session need not notice a rebalance promptly. If it goes on with a partition that it has lost,
 * the store lets only one worker hold each job. Neither worker starts a record until the previous
 * record with the same key has ended.
 */
export class Session {
  readonly #parts: SessionParts;
  readonly #ending: AbortController;
  readonly #partitions = new Map<number, Partition>();
  /** For each assigned partition, whether the group is known to have had an offset in it. */
  readonly #hadOffset = new Map<number, boolean>();
  #fault: unknown;
  #failingSince: number | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.#ending = controllerUnder(parts.supervisor.stopping);
  }

  async start(): Promise<this> {
    const started = this.#parts.member.start(
      (batch) => this.#receive(batch),
      (fault) => this.#fail(fault),
    );
    await this.#withinTimeout(started).catch((fault) => {
      this.#fail(fault);
      // If the client does connect after the deadline, it must not stay in the group.
      void started.finally(() => this.#parts.member.leave()).catch(() => {});
      throw this.#explain(fault);
    });
    return this;
  }

  /** Commits offsets until the worker stops. It throws if a fault ends the session first. */
  async run(): Promise<void> {
    const { member, gate, clock } = this.#parts;
    const { signal } = this.#ending;
    void this.#reportSilence();
    while (!signal.aborted) {
      await sleep(COMMIT_EVERY_MS, { signal, clock });
      await this.#commitUnlessInterrupted();
    }
    if (this.#fault === undefined) {
      await gate.idle();
      await this.#commit().catch((fault) => this.#fail(fault));
    }
    await this.#withinTimeout(member.leave()).catch(() => {});
    if (this.#fault !== undefined) throw this.#explain(this.#fault);
  }

  /** An idle worker commits nothing, so nothing else would show that Kafka is silent. */
  async #reportSilence(): Promise<void> {
    const { member, clock, brokerTimeoutMs, report } = this.#parts;
    const { signal } = this.#ending;
    for (;;) {
      await sleep(brokerTimeoutMs / 3, { signal, clock });
      if (signal.aborted) return;
      try {
        // While a member is joining, Confluent's client holds its other requests back.
        const assigned = member.assigned().slice(0, 1);
        if (assigned.length > 0) await this.#withinTimeout(member.withOffset(assigned));
      } catch (fault) {
        if (!signal.aborted && !mayPass(fault)) report(this.#explain(fault));
      }
    }
  }

  #explain(fault: unknown): unknown {
    const { topic, member } = this.#parts;
    return explainToWorker(withComplaint(fault, member.complaint()), topic);
  }

  /**
   * Commits fail for a moment whenever the group's coordinator moves. A member could not leave its
   * group then either, so its successor would have to wait for a whole session's timeout.
   */
  async #commitUnlessInterrupted(): Promise<void> {
    const { clock, brokerTimeoutMs } = this.#parts;
    const startedAt = clock.monotonic();
    try {
      await this.#commit();
      this.#failingSince = undefined;
    } catch (fault) {
      this.#failingSince ??= startedAt;
      const isLasting = clock.monotonic() - this.#failingSince >= brokerTimeoutMs;
      if (isLasting || !mayPass(fault)) this.#fail(fault);
    }
  }

  #withinTimeout<T>(call: Promise<T>): Promise<T> {
    return this.#parts.supervisor.withinStop(answerOf('Kafka', call, this.#parts));
  }

  #fail(fault: unknown): void {
    this.#fault ??= fault;
    this.#ending.abort();
  }

  #receive({ partition: partitionId, messages }: Batch): void {
    const { topic, lanes, member } = this.#parts;
    // A batch of a partition that is no longer ours could overtake the records that we gave up.
    if (messages.length === 0 || !member.assigned().includes(partitionId)) return;
    if (this.#partitions.get(partitionId)?.isFollowedBy(messages[0]) === false) {
      // While the session is ending, keep the old state, so that the running records can still be
      // committed.
      if (this.#ending.signal.aborted) return;
      this.#release(partitionId);
    }
    const partition = this.#partitions.get(partitionId) ?? new Partition(this.#ending.signal);
    this.#partitions.set(partitionId, partition);
    for (const record of messages) {
      const { key, value, offset } = record;
      partition.add(record);
      // A record without a value is a Kafka tombstone, which holds no job.
      if (value === null) partition.settle(record);
      else {
        const lane = key ? `${partitionId} ${key.toString('latin1')}` : `${partitionId}:${offset}`;
        lanes.add(lane, {
          released: partition.released.signal,
          read: () => [value, deliveryOf(record, topic, partitionId)],
          settle: () => {
            partition.settle(record);
            if (partition.isPaused && !partition.released.signal.aborted)
              this.#updatePause(partitionId);
          },
        });
      }
    }
    this.#updatePause(partitionId);
  }

  #updatePause(
    partitionId: number,
    isPaused = this.#partitions.get(partitionId)?.shouldPause === true,
  ): void {
    const partition = this.#partitions.get(partitionId);
    if (!partition || partition.isPaused === isPaused) return;
    partition.isPaused = isPaused;
    try {
      this.#parts.member.setPaused(partitionId, isPaused);
    } catch (fault) {
      this.#fail(fault);
    }
  }

  #release(partitionId: number): void {
    this.#updatePause(partitionId, false);
    this.#partitions.get(partitionId)?.released.abort();
    this.#partitions.delete(partitionId);
  }

  /**
   * Kafka forgets a group's offsets when their topic is deleted. If one of that name is made again,
   * the old topic's offsets would skip its first records. So the session ends before it commits
   * them, and the next one starts at the oldest record.
   */
  async #throwIfOffsetsAreGone(assigned: readonly number[]): Promise<void> {
    const { member, topic } = this.#parts;
    const hadOffset = this.#hadOffset;
    const toRead = assigned.filter(
      (id) => !hadOffset.has(id) || (hadOffset.get(id) && this.#partitions.get(id)?.isUnderWay),
    );
    if (toRead.length === 0) return;
    const stored = await this.#withinTimeout(member.withOffset(toRead));
    const gone = toRead.find((id) => hadOffset.get(id) && !stored.has(id));
    if (gone !== undefined) {
      const loss = `Kafka has dropped this group's offset in partition ${gone} of "${topic}"`;
      const outcome = 'It is read from its oldest record.';
      throw new Error(`${loss}, as it does with a deleted topic. ${outcome}`);
    }
    for (const id of toRead) hadOffset.set(id, stored.has(id));
  }

  async #commit(): Promise<void> {
    const { member } = this.#parts;
    const assigned = member.assigned();
    for (const id of [...this.#partitions.keys(), ...this.#hadOffset.keys()]) {
      if (assigned.includes(id)) continue;
      this.#release(id);
      this.#hadOffset.delete(id);
    }
    await this.#throwIfOffsetsAreGone(assigned);
    const moved = [...this.#partitions]
      .map(([partitionId, held]) => ({ held, partition: partitionId, offset: held.committable }))
      .filter(({ held, offset }) => offset !== held.committed);
    if (moved.length === 0) return;
    try {
      await this.#withinTimeout(member.commit(moved.map(({ held, ...offset }) => offset)));
      for (const { held, partition, offset } of moved) {
        held.committed = offset;
        this.#hadOffset.set(partition, true);
      }
    } catch (error) {
      if (!REBALANCE_CODES.includes(errorCodeOf(error))) throw error;
    }
  }
}
