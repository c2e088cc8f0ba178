import { backoffMs } from '../backoff.js';
import { sleep } from '../clock.js';
import { unlessAborted, withDeadline } from '../deadline.js';
import { WorkerStoppedError } from '../errors.js';
import { extended } from '../extended.js';
import type { MessageBody } from '../index.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { noteWorkerStart } from '../telemetry/sdk.js';
import { Waiters } from '../waiters.js';
import type { Delivery, Outcome } from './delivery.js';
import { controllerUnder, type StopOptions, type WorkerSettings } from './worker.js';

const UPKEEP_EVERY_MS = 60_000;
/** A running worker leaves a pulse in the store this often. */
export const PULSE_MS = 10_000;
/** How long a stop waits for the last pulse to be written, in case the store is down. */
const LAST_BEAT_MS = 500;
/**
 * After a stop's timeout, how much longer it waits for the store to refund the interrupted
 * attempts, and then again for the broker to answer.
 */
const GRACE_MS = 2_000;
const RECONNECTING = { baseMs: 200, maxMs: 10_000 };
/**
 * An attempt that lasted this long had a working broker, so the reconnection backoff starts again.
 */
const STEADY_MS = 10_000;
const ABANDONED: Outcome = { status: 'deferred', reason: 'WORKER_STOPPED', delayMs: 0 };

/** The part that all workers share: it passes messages to the consumer, and stops gracefully. */
export class Supervisor {
  readonly #settings: WorkerSettings;
  readonly #stopping = controllerUnder();
  readonly #outOfTime = controllerUnder();
  /** Each function ends one pending wait for the consumer. */
  readonly #waits = new Waiters();

  constructor(settings: WorkerSettings) {
    this.#settings = settings;
  }

  /** Aborts when the worker is to take no more messages. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  /** For a worker that its user closes, and that waits for its own jobs. */
  stop(): void {
    this.#stopping.abort();
  }

  /**
   * Processes a message, and then settles it. A handler that has timed out may still be running by
   * then, and still counts toward the worker's concurrency. So this resolves only when the handler
   * has returned too, or the worker is stopping.
   */
  async handle<T>(
    body: MessageBody,
    delivery: Delivery,
    settle: (outcome: Outcome) => T | Promise<T>,
  ): Promise<T> {
    let leftRunning: Promise<void> | undefined;
    const processing = this.#settings.consumer.process(
      body,
      extended(delivery, {
        signal: delivery.signal ?? this.#outOfTime.signal,
        rateLimit: this.#settings.rateLimit,
        onLeftRunning(ended: Promise<void>) {
          leftRunning = ended;
        },
      }),
    );
    try {
      return await settle(await this.#unlessAbandoned(processing, ABANDONED));
    } finally {
      if (leftRunning) await unlessAborted(leftRunning, this.stopping).catch(() => {});
    }
  }

  /**
   * Calls `attempt` repeatedly until the worker stops. Each failure is reported, and is followed by
   * a wait. The wait grows while attempts keep failing quickly.
   */
  async keepTrying(attempt: () => Promise<void>): Promise<void> {
    const { clock, report } = this.#settings;
    const { stopping: signal } = this;
    for (let failures = 0; !signal.aborted; ) {
      const startedAt = clock.monotonic();
      try {
        await attempt();
        failures = 0;
      } catch (error) {
        if (!signal.aborted) report(error);
        if (clock.monotonic() - startedAt > STEADY_MS) failures = 0;
        await sleep(
          backoffMs(++failures, RECONNECTING, () => clock.random()),
          { signal, clock },
        );
      }
    }
  }

  /**
   * Returns the user's handle on the worker. `ended` must resolve once the worker has stopped and
   * settled its messages.
   */
  worker(ended: Promise<void>) {
    noteWorkerStart();
    const stopped = Promise.all([
      ended,
      this.#unlessAbandoned(this.#runUpkeep(), undefined),
      this.beatUntil(ended),
    ]);
    return {
      stop: async (options?: StopOptions): Promise<void> => {
        const timeoutMs = timeoutIn(options);
        this.#stopping.abort();
        const over = controllerUnder();
        const timing = timeoutMs === Infinity ? [] : [this.#runOutOfTime(timeoutMs, over.signal)];
        await Promise.race([stopped, ...timing]).finally(() => over.abort());
      },
    };
  }

  /** Gives up on the handlers, then the store, and then the broker, unless `signal` aborts. */
  async #runOutOfTime(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const { clock } = this.#settings;
    await sleep(timeoutMs, { signal, clock });
    if (signal.aborted) return;
    this.#outOfTime.abort(new WorkerStoppedError());
    await sleep(GRACE_MS, { signal, clock });
    if (signal.aborted) return;
    this.#waits.callAll();
    await sleep(GRACE_MS + LAST_BEAT_MS, { signal, clock });
  }

  /** Settles as a call to the broker does, but waits only briefly once a stop is out of time. */
  withinStop<T>(call: Promise<T>): Promise<T> {
    const { signal } = this.#outOfTime;
    return unlessAborted(call, signal).catch(() =>
      withDeadline(call, GRACE_MS, () => signal.reason, this.#settings.clock),
    );
  }

  /**
   * Resolves to `otherwise` if a stop gives up on `work`. The consumer's writes go on in the
   * background. If one is lost, the job's lease expires and another worker takes over.
   */
  #unlessAbandoned<T>(work: Promise<T>, otherwise: T): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      work.then(resolve, reject).then(this.#waits.add(() => resolve(otherwise)));
    });
  }

  /** Tells the store that this worker is alive, and then that it has stopped. */
  async beatUntil(ended: Promise<unknown>): Promise<void> {
    const { consumer, clock } = this.#settings;
    const beat = consumer['~beat'];
    if (!beat) return;
    const over = controllerUnder();
    const end = () => over.abort();
    ended.then(end, end);
    for (let change = 1; !over.signal.aborted; change = 0) {
      void beat(change);
      await sleep(PULSE_MS, { signal: over.signal, clock, isBackground: true });
    }
    await withDeadline(beat(-1), LAST_BEAT_MS, () => undefined, clock).catch(() => {});
  }

  async #runUpkeep(): Promise<void> {
    const { consumer, clock } = this.#settings;
    const { stopping: signal } = this;
    while (consumer['~upkeep'] && !signal.aborted) {
      await consumer['~upkeep'](signal);
      await sleep(UPKEEP_EVERY_MS, { signal, clock, isBackground: true });
    }
    // Wait for any pruning that a delivery has started, since the caller is about to close the
    // store.
    await consumer['~upkeep']?.(signal);
  }
}

function timeoutIn(options: StopOptions | undefined): number {
  optionalObject(options, "stop's options", '{ timeoutMs: 20_000 }');
  const { timeoutMs = Infinity, ...rest } = options ?? {};
  refuseUnknown(rest, 'stop');
  return timeoutMs === Infinity ? timeoutMs : wholeNumber(timeoutMs, 'timeoutMs', 0);
}
