import { is, LeaseLostError, OutcomeUnknownError, StoreError, TimeoutError } from '../errors.js';
import type { JobContext, OnceOptions, Transaction } from './context.js';
import { checkOnceCall, runStep } from './once.js';
import type { Settings } from './options.js';
import type { Completion, Lease } from './records.js';
import type { StoredResult } from './results.js';
import type { WriteQueue } from './store-link.js';

export interface AttemptScope {
  readonly settings: Settings;
  readonly lease: Lease;
  readonly writes: WriteQueue;
  toStored(value: unknown): StoredResult;
  completion(value: unknown): Completion;
}

export type Ending =
  /** With `committed`, `ctx.transaction` has completed the job already. */
  | { readonly failed: false; readonly value: unknown; readonly committed?: Completion }
  | { readonly failed: true; readonly error: unknown };

/** One run of the handler, and the rules for its `ctx`. */
export class Attempt {
  readonly #scope: AttemptScope;
  readonly #abort = new AbortController();
  readonly #steps = new Map<string, Promise<unknown>>();
  readonly #inFlight = new Set<Promise<unknown>>();
  /** Set by what decides the attempt whatever the handler goes on to catch, throw or return. */
  #verdict: Ending | undefined;
  #closedBecause: string | undefined;
  #stopWaiting: (ending: Ending) => void = () => {};

  constructor(scope: AttemptScope) {
    this.#scope = scope;
  }

  /** Resolves when the handler has ended or is interrupted. A hung one is left behind. */
  async run(job: unknown, attempt: number, version: number | undefined): Promise<Ending> {
    const { timeoutMs } = this.#scope.settings;
    const timer = setTimeout(() => this.interrupt(new TimeoutError(timeoutMs)), timeoutMs);
    const abort = this.#abort;
    const ctx: JobContext = {
      attempt,
      version,
      // Node builds a signal on first use, and most handlers never ask.
      get signal() {
        return abort.signal;
      },
      once: (step, fn, options) => this.#track(this.#once(step, fn, options)),
      transaction: (fn) => this.#track(this.#transaction(fn)),
    };
    const ending = await new Promise<Ending>((resolve) => {
      this.#stopWaiting = resolve;
      this.#callHandler(job, ctx).then(resolve);
    });
    clearTimeout(timer);
    return this.#verdict ?? ending;
  }

  interrupt(error: Error): void {
    this.#verdict ??= { failed: true, error };
    this.#abort.abort(error);
    this.#stopWaiting(this.#verdict);
  }

  async #callHandler(job: unknown, ctx: JobContext): Promise<Ending> {
    let ending: Ending;
    try {
      ending = { failed: false, value: await this.#scope.settings.handler(job, ctx) };
    } catch (error) {
      ending = { failed: true, error };
    }
    this.#closedBecause ??= 'the handler has ended';
    if (this.#inFlight.size === 0) return ending;
    // A step that Promise.all left behind would look uncertain to the next attempt.
    const leftBehind = await Promise.allSettled(this.#inFlight);
    // A forgotten `await` must not turn a failure into a completed job.
    const unheard = leftBehind.find((call) => call.status === 'rejected');
    return unheard && !ending.failed ? { failed: true, error: unheard.reason } : ending;
  }

  async #once<T>(step: string, fn: (key: string) => T | Promise<T>, options: OnceOptions) {
    this.#refuseIfClosed('ctx.once');
    const retryWithinMs = checkOnceCall(step, fn, options);
    const known = this.#steps.get(step);
    if (known) return known as Promise<T>;
    const running = runStep(this.#scope, { step, fn, retryWithinMs }, this.#abort.signal, (error) =>
      this.interrupt(error),
    );
    this.#steps.set(step, running);
    try {
      return (await running) as T;
    } catch (error) {
      this.#steps.delete(step);
      // Caught or not, a job with a step in doubt must not pass for completed.
      if (is(error, OutcomeUnknownError)) this.#verdict ??= { failed: true, error };
      throw error;
    }
  }

  async #transaction<T>(fn: (transaction: Transaction) => T | Promise<T>): Promise<T> {
    this.#refuseIfClosed('ctx.transaction');
    if (this.#inFlight.size > 0) {
      throw new TypeError('ctx.transaction was called while a ctx.once step is still running.');
    }
    this.#closedBecause = "ctx.transaction is the handler's last act";
    const { settings, lease, completion } = this.#scope;
    let value!: T;
    let committed!: Completion;
    const work = async (transaction: Transaction) => {
      value = await fn(transaction);
      committed = completion(value);
      return committed;
    };
    try {
      await settings.records.transact(lease, work, this.#abort.signal);
    } catch (error) {
      if (is(error, StoreError) || is(error, LeaseLostError)) this.interrupt(error);
      throw error;
    }
    this.#verdict = { failed: false, value, committed };
    return value;
  }

  #refuseIfClosed(call: string): void {
    if (this.#verdict?.failed) throw this.#verdict.error;
    if (this.#closedBecause) throw new TypeError(`${call} is refused: ${this.#closedBecause}.`);
  }

  #track<T>(call: Promise<T>): Promise<T> {
    const forget = () => this.#inFlight.delete(call);
    this.#inFlight.add(call);
    call.then(forget, forget);
    return call;
  }
}
