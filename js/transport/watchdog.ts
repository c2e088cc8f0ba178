// A connection can stay open and carry nothing, as behind a load balancer that has forgotten it.
// Broker clients wait on such a connection for minutes or for ever, and report nothing.
import { type Clock, sleep, systemClock } from '../clock.js';
import { withDeadline } from '../deadline.js';
import { wholeNumber } from '../options.js';

export interface BrokerTimeoutOptions {
  /** How long the broker may take to answer before its connection counts as lost. Default 15 s. */
  readonly brokerTimeoutMs?: number | undefined;
  /** @internal */
  readonly clock?: Clock | undefined;
}

export interface Timing {
  readonly brokerTimeoutMs: number;
  readonly clock: Clock;
}

/** Takes the timing out of a call's options, and returns the rest beside it. */
export function splitTiming<Options extends BrokerTimeoutOptions>(
  options: Options,
): [Timing, Omit<Options, keyof Timing>] {
  const { brokerTimeoutMs = 15_000, clock = systemClock, ...rest } = options;
  return [{ brokerTimeoutMs: wholeNumber(brokerTimeoutMs, 'brokerTimeoutMs', 1), clock }, rest];
}

/** Rejects if `broker` takes too long over this one call. */
export function answerOf<T>(broker: string, call: T | Promise<T>, timing: Timing): Promise<T> {
  const { brokerTimeoutMs, clock } = timing;
  const missed = () => new Error(`${broker} has not answered for ${brokerTimeoutMs} ms.`);
  return withDeadline(call, brokerTimeoutMs, missed, clock);
}

/** After the event loop has stalled, timers fire before an answer that has arrived is read. */
const READING_MS = 100;

/** One question to a broker, and how to end the connection that does not answer it. */
interface Ping {
  /** An error is an answer too. */
  readonly answer: Promise<unknown>;
  onSilence(): void;
}

/**
 * Pings a broker while something waits on it. Ending a silent connection fails or repeats every
 * call on it, so this is the deadline of them all, and a call that is only slow is left alone.
 */
export class Watchdog {
  readonly #ping: () => Ping;
  readonly #timing: Timing;
  #waiting = 0;
  #isWatching = false;

  constructor(ping: () => Ping, timing: Timing) {
    this.#ping = ping;
    this.#timing = timing;
  }

  async during<T>(work: Promise<T>): Promise<T> {
    this.#waiting++;
    if (!this.#isWatching) void this.#watch();
    try {
      return await work;
    } finally {
      this.#waiting--;
    }
  }

  async #watch(): Promise<void> {
    const { brokerTimeoutMs, clock } = this.#timing;
    this.#isWatching = true;
    for (;;) {
      await sleep(brokerTimeoutMs / 3, { clock, isBackground: true });
      if (this.#waiting === 0) break;
      const { answer, onSilence } = this.#ping();
      const answered = new AbortController();
      const { signal } = answered;
      void Promise.allSettled([answer]).then(() => answered.abort());
      await sleep(brokerTimeoutMs, { clock, signal, isBackground: true });
      await sleep(READING_MS, { clock, signal, isBackground: true });
      if (!signal.aborted && this.#waiting > 0) onSilence();
    }
    this.#isWatching = false;
  }
}
