import { backoffMs } from '../backoff.js';
import { sleep } from '../clock.js';
import { unlessAborted, withDeadline } from '../deadline.js';
import { WorkerStoppedError } from '../errors.js';
import { extended } from '../extended.js';
import type { MessageBody } from '../index.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import type { Delivery, Outcome } from './delivery.js';
import { controllerUnder, type StopOptions, type WorkerSettings } from './worker.js';

const UPKEEP_EVERY_MS = 60_000;
/** A running worker leaves a pulse in the store this often. */
export const PULSE_MS = 10_000;
/** A stop waits no longer for a store that is down. */
const LAST_BEAT_MS = 500;
/** How long a stop that has run out of time still waits for the store to take the attempts back. */
const STORE_GRACE_MS = 2_000;
/** A deferral uses up as much of a worker's rate limit as a job. A paused tenant gets this part of it. */
const PAUSED_TENANT_SHARE = 0.1;
const RECONNECTING = { baseMs: 200, maxMs: 10_000 };
/** An attempt that lasts this long has had a working broker. */
const STEADY_MS = 10_000;
const ABANDONED: Outcome = { status: 'deferred', reason: 'WORKER_STOPPED', delayMs: 0 };

/** What every worker does around its consumer: it hands messages over, and winds the work down. */
export class Supervisor {
  readonly #settings: WorkerSettings;
  readonly #stopping = controllerUnder();
  readonly #outOfTime = controllerUnder();
  /** Each ends one wait for the consumer. */
  readonly #waits = new Set<() => void>();
  readonly #shortestGapMs: number | undefined;

  constructor(settings: WorkerSettings) {
    this.#settings = settings;
    const { rateLimit } = settings;
    this.#shortestGapMs = rateLimit && rateLimit.perMs / rateLimit.max / PAUSED_TENANT_SHARE;
  }

  /** Aborts when the worker is to take no more messages. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  /**
   * Has a message processed and then settled. A handler that has timed out may still run then, and
   * keeps its place under the worker's concurrency: this resolves only when it has returned too.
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
        shortestGapMs: this.#shortestGapMs,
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
   * Calls `attempt` again and again until the worker stops. One that fails is reported, and is
   * followed by a wait, which grows for as long as they fail soon.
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

  /** The worker as its user sees it. `ended` resolves once it has stopped, and settled its messages. */
  worker(ended: Promise<void>) {
    const stopped = Promise.all([
      ended,
      this.#unlessAbandoned(this.#keepUp(), undefined),
      this.beatUntil(ended),
    ]);
    return {
      stop: async (options?: StopOptions): Promise<void> => {
        const timeoutMs = timeoutIn(options);
        this.#stopping.abort();
        const { clock } = this.#settings;
        const giveUp = () => {
          this.#outOfTime.abort(new WorkerStoppedError());
          cancel = clock.setTimer(STORE_GRACE_MS, () => this.#waits.forEach((end) => void end()));
        };
        let cancel = timeoutMs === Infinity ? undefined : clock.setTimer(timeoutMs, giveUp);
        await stopped.finally(() => cancel?.());
      },
    };
  }

  /** The consumer's writes go on in the background, and the job's lease covers any that are lost. */
  #unlessAbandoned<T>(work: Promise<T>, otherwise: T): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const end = () => resolve(otherwise);
      this.#waits.add(end);
      work.then(resolve, reject).then(() => this.#waits.delete(end));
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

  async #keepUp(): Promise<void> {
    const { consumer, clock } = this.#settings;
    const { stopping: signal } = this;
    while (consumer['~upkeep'] && !signal.aborted) {
      await consumer['~upkeep'](signal);
      await sleep(UPKEEP_EVERY_MS, { signal, clock, isBackground: true });
    }
    // A delivery may have started it meanwhile, and the caller is about to close the store.
    await consumer['~upkeep']?.(signal);
  }
}

function timeoutIn(options: StopOptions | undefined): number {
  optionalObject(options, "stop's options", '{ timeoutMs: 20_000 }');
  const { timeoutMs = Infinity, ...rest } = options ?? {};
  refuseUnknown(rest, 'stop');
  return timeoutMs === Infinity ? timeoutMs : wholeNumber(timeoutMs, 'timeoutMs', 0);
}
