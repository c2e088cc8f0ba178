// For a broker that cannot hold one message back while it hands over the next: the worker does that.
import { sleep } from '../clock.js';
import type { MessageBody } from '../index.js';
import type { ConcurrencyGate } from './concurrency-gate.js';
import type { Delivery } from './delivery.js';
import type { Supervisor } from './supervisor.js';
import type { WorkerSettings } from './worker.js';

/** A message that this worker has taken from its broker, and not yet settled. */
export interface Held {
  /** Aborts when the message is no longer this worker's to start. */
  readonly released: AbortSignal;
  /** How long it is to wait before its first attempt. */
  readonly delayMs?: number;
  read(): [body: MessageBody, delivery: Delivery];
  /** It has ended, and must not be delivered again. */
  settle(): void;
}

/** Runs the messages of one lane in order, each to its end, and different lanes side by side. */
export class Lanes {
  readonly #settings: WorkerSettings;
  readonly #gate: ConcurrencyGate;
  readonly #supervisor: Supervisor;
  /** The end of each lane's last message. */
  readonly #tails = new Map<string, Promise<void>>();

  constructor(settings: WorkerSettings, gate: ConcurrencyGate, supervisor: Supervisor) {
    [this.#settings, this.#gate, this.#supervisor] = [settings, gate, supervisor];
  }

  /** Resolves once the message is settled, or released and no longer running. */
  add(lane: string, message: Held): Promise<void> {
    const run = () => this.#runToItsEnd(message);
    const tail: Promise<void> = (this.#tails.get(lane)?.then(run) ?? run()).then(() => {
      if (this.#tails.get(lane) === tail) this.#tails.delete(lane);
    });
    this.#tails.set(lane, tail);
    return tail;
  }

  async #runToItsEnd(message: Held): Promise<void> {
    const { clock } = this.#settings;
    const { released: signal } = message;
    if (message.delayMs && message.delayMs > 0) await sleep(message.delayMs, { signal, clock });
    while (!signal.aborted) {
      const delayMs = await this.#attempt(message);
      if (delayMs === undefined) return;
      await sleep(delayMs, { signal, clock });
    }
  }

  /** Resolves to the wait before the next attempt, if there is to be one. */
  async #attempt(message: Held): Promise<number | undefined> {
    const { consumer, report } = this.#settings;
    const { released: signal } = message;
    let delayMs: number | undefined = AFTER_A_FAULT_MS;
    const task = async () => {
      if (!consumer.isReady) await consumer.ready({ signal });
      await this.#supervisor.handle(...message.read(), (outcome) => {
        delayMs = 'delayMs' in outcome ? outcome.delayMs : undefined;
        if (delayMs === undefined) message.settle();
      });
    };
    await this.#gate.run(task, signal).catch((error) => signal.aborted || report(error));
    return delayMs;
  }
}

/** A consumer of ours never rejects. If another does, its message must still not be passed over. */
const AFTER_A_FAULT_MS = 1_000;
