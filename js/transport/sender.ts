import { type BackoffPolicy, backoffMs } from '../backoff.js';
import { type Clock, sleep, systemClock } from '../clock.js';
import { unlessAborted, withDeadline } from '../deadline.js';
import { beyondLimits } from './limits.js';
import {
  type OutgoingMessage,
  type Receipt,
  sizeFor,
  type Transport,
  TransportError,
  type TransportLimits,
} from './transport.js';

export interface SendPolicy extends BackoffPolicy {
  readonly maxAttempts: number;
  readonly timeoutMs: number;
}

export const DEFAULT_SEND_POLICY: SendPolicy = {
  maxAttempts: 4,
  baseMs: 500,
  maxMs: 60_000,
  timeoutMs: 30_000,
};

const STOP_GRACE_MS = 2_000;

/** The broker's last response to a call, and how many attempts were made. */
export interface Answer<Value = Receipt> {
  readonly value: Value | TransportError;
  readonly attempts: number;
  /** True if the message was refused before the broker was asked. */
  readonly isRefused?: boolean;
}

export const refusedWith = <Value>(value: Value) => ({ value, attempts: 0, isRefused: true });

/** Adds a deadline and retries to a transport's calls. No method rejects. */
export class Sender {
  readonly #transport: Transport;
  readonly #policy: SendPolicy;
  readonly #clock: Clock;
  readonly #stopping: AbortSignal | undefined;
  #limits: Promise<TransportLimits | TransportError> | undefined;

  /** Once `stopping` has aborted, nothing is retried, and a call under way is soon given up. */
  constructor(
    transport: Transport,
    policy: SendPolicy,
    clock: Clock = systemClock,
    stopping?: AbortSignal,
  ) {
    this.#stopping = stopping;
    this.#transport = transport;
    this.#policy = policy;
    this.#clock = clock;
  }

  limits(): Promise<TransportLimits | TransportError> {
    this.#limits ??= this.#retry([this.#transport], async ([transport]) => [
      await this.#attempt(() => transport.limits?.() ?? {}),
    ]).then(([{ value }]) => {
      if (value instanceof TransportError) this.#limits = undefined;
      return value;
    });
    return this.#limits;
  }

  /** Reads the limits again, and tells whether the size limit is another than before. */
  async hasNewSizeLimit(): Promise<boolean> {
    const before = await this.limits();
    this.#limits = undefined;
    const now = await this.limits();
    return Object(before).maxBytes !== Object(now).maxBytes;
  }

  sizeOf(message: OutgoingMessage): number {
    return sizeFor(this.#transport, message);
  }

  /** Sends one message, unless it is beyond the broker's limits. */
  async sendAlone(message: OutgoingMessage): Promise<Answer> {
    const limits = await this.limits();
    if (limits instanceof TransportError) return { value: limits, attempts: 0 };
    const refusal = beyondLimits(this.sizeOf(message), message.delayMs ?? 0, limits);
    if (refusal) return refusedWith(refusal);
    const value = resultIn(await this.#attempt(() => this.#transport.send(message)));
    if (!(value instanceof TransportError)) return { value, attempts: 1 };
    return (await this.#retry([message], (batch) => this.#sendOnce(batch), [value]))[0];
  }

  /** Returns an answer for each message. A retry sends only the messages that failed. */
  send(messages: readonly OutgoingMessage[]): Promise<Answer[]> {
    return this.#retry(messages, (batch) => this.#sendOnce(batch));
  }

  /**
   * Whether the wait that the broker asked for is within `maxMs`. Retrying sooner would ignore the
   * broker's request, so a longer wait is left to the caller.
   */
  willWaitFor({ retryAfterMs = 0 }: TransportError): boolean {
    return retryAfterMs <= this.#policy.maxMs;
  }

  async #sendOnce(batch: readonly OutgoingMessage[]): Promise<(Receipt | TransportError)[]> {
    const transport = this.#transport;
    if (batch.length === 1 || !transport.sendBatch) {
      const send = (message: OutgoingMessage) => this.#attempt(() => transport.send(message));
      return (await Promise.all(batch.map(send))).map(resultIn);
    }
    const results = await this.#attempt(() => transport.sendBatch?.(batch));
    if (results instanceof TransportError) return batch.map(() => results);
    return batch.map((_, index) => {
      const result = results?.[index];
      if (result !== undefined && result !== null) return resultIn(result);
      return new TransportError('BROKER_UNAVAILABLE', 'The batch had no result for this message.');
    });
  }

  async #retry<Input, Value>(
    inputs: readonly Input[],
    call: (inputs: readonly Input[]) => Promise<(Value | TransportError)[]>,
    /** The results of the first attempt, if that has been made. */
    first?: TransportError[],
  ): Promise<Answer<Value>[]> {
    const answers: Answer<Value>[] = [];
    let open = inputs.map((_, index) => index);
    for (let attempts = 1; ; attempts++) {
      const values = (attempts === 1 && first) || (await call(open.map((index) => inputs[index])));
      let waitMs = backoffMs(attempts, this.#policy, () => this.#clock.random());
      open = open.filter((index, position) => {
        const value = values[position];
        answers[index] = { value, attempts };
        if (!(value instanceof TransportError && value.retryable)) return false;
        if (!this.willWaitFor(value)) return false;
        waitMs = Math.max(waitMs, value.retryAfterMs ?? 0);
        return true;
      });
      if (open.length === 0 || attempts >= this.#policy.maxAttempts) return answers;
      await sleep(waitMs, { clock: this.#clock, signal: this.#stopping });
      if (this.#stopping?.aborted) return answers;
    }
  }

  #unlessStopped<Value>(answer: Value | Promise<Value>): Value | Promise<Value> {
    const stopping = this.#stopping;
    if (!stopping) return answer;
    const stopped = () =>
      new TransportError('BROKER_UNAVAILABLE', 'Sending was stopped before the broker answered.');
    return unlessAborted(Promise.resolve(answer), stopping).catch((error) => {
      if (!stopping.aborted) throw error;
      return withDeadline(answer, STOP_GRACE_MS, stopped, this.#clock);
    });
  }

  /**
   * Makes one call under a deadline, because some clients wait for ever for a broker that is down.
   */
  async #attempt<Value>(call: () => Value | Promise<Value>): Promise<Value | TransportError> {
    const { timeoutMs } = this.#policy;
    const missed = () =>
      new TransportError('BROKER_UNAVAILABLE', `The broker did not answer within ${timeoutMs} ms.`);
    try {
      return await withDeadline(this.#unlessStopped(call()), timeoutMs, missed, this.#clock);
    } catch (cause) {
      return asTransportError(cause);
    }
  }
}

/**
 * A user's transport may return a failure in place of throwing it, as `Promise.allSettled` and
 * `fetch` do. Taken for a receipt, that would lose the message.
 */
function resultIn(answer: unknown): Receipt | TransportError {
  const { status, value, reason, ok } = Object(answer);
  if (answer instanceof Error || ok === false) return asTransportError(answer);
  if (status === 'rejected') return asTransportError(reason ?? answer);
  return status === 'fulfilled' && value ? resultIn(value) : (answer ?? {});
}

function asTransportError(cause: unknown): TransportError {
  if (cause instanceof TransportError) return cause;
  const message = "The call to the broker failed. This error's cause is the client's error.";
  return new TransportError('BROKER_UNAVAILABLE', message, { cause });
}
