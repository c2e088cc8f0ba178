import { sleep } from '../clock.js';
import {
  is,
  LeaseLostError,
  OutcomeUnknownError,
  StoreError,
  TimeoutError,
  unrecordedEffect,
  WorkerStoppedError,
} from '../errors.js';
import type { CompleteCommand } from '../store/commands.js';
import type { Transaction } from '../store/records.js';
import type { Recorded } from '../store/results.js';
import { checkTransaction } from '../transaction.js';
import type { AttemptScope } from './attempt-scope.js';
import { type JobContext, type OnceOptions, withSignal } from './context.js';
import { anonymous, checkStep, repeated, runStep } from './once.js';

export type AttemptEnding =
  /** If `committed` is set, a transaction has already completed the job. */
  | { readonly failed: false; readonly value: unknown; readonly committed?: CompleteCommand }
  | { readonly failed: true; readonly error: unknown };

const OPEN_TRANSACTION_POLL_MS = 50;
const HAS_RETURNED = 'the handler has ended';
const COMPLETE_IN_CALLED = 'ctx.completeIn has been called';

/** The handler's COMMIT may have overtaken the completion. */
const notAwaited = (cause: unknown) =>
  unrecordedEffect('ctx.completeIn was not awaited, so its transaction may lack it.', cause);

/** A promise that calls `onHandled` when a rejection handler is attached to it, as by `await`. */
class WatchedPromise<T> extends Promise<T> {
  onHandled: (() => void) | undefined;

  // biome-ignore lint/suspicious/noThenProperty: it is a promise.
  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    const next = super.then(onValue, onError) as WatchedPromise<A | B>;
    if (onError) this.onHandled?.();
    else next.onHandled = this.onHandled;
    return next;
  }
}

/** One run of the handler, and the rules for its `ctx`. */
export class Attempt {
  readonly #scope: AttemptScope;
  readonly #abort = new AbortController();
  /** The names of the steps that are running or have returned. */
  #steps: Set<string> | undefined;
  readonly #inFlight = new Set<Promise<unknown>>();
  /** The `ctx` calls that nothing awaits or catches. A forgotten `await` must not complete a job. */
  readonly #unhandled = new Set<{ failure?: AttemptEnding & { failed: true } }>();
  /**
   * Set by an event that decides the attempt, whatever the handler then catches, throws or returns.
   */
  #forcedEnding: AttemptEnding | undefined;
  #closedBecause: string | undefined;
  /** What `ctx.completeIn` last wrote. Only the store knows whether it was committed. */
  #writtenCompletion: (AttemptEnding & { failed: false }) | undefined;
  #hasCalledCompleteIn = false;
  /** Why `ctx.completeIn` last failed. */
  #completeInFailure: AttemptEnding | undefined;
  /** The argument of `ctx.transaction`'s function, while that runs. */
  #ownTransaction: Transaction | undefined;
  #stopWaiting: ((ending: AttemptEnding) => void) | undefined;
  /** Why the attempt was interrupted. Unlike `ctx.signal.reason`, reading it creates no signal. */
  interruption: Error | undefined;
  /** Whether the job's completion was to be written in a transaction. */
  hasTransacted = false;
  /** What the handler threw. A commit may have completed the job all the same. */
  thrown: { readonly error: unknown } | undefined;
  /** Set while the handler is running, even after the attempt has stopped waiting for it. */
  handlerEnded: Promise<void> | undefined;

  constructor(scope: AttemptScope) {
    this.#scope = scope;
  }

  /**
   * Resolves when the handler has ended or is interrupted. A handler that hangs is left running.
   */
  async run(
    job: unknown,
    { attempt, version, delivery }: Pick<JobContext, 'attempt' | 'version' | 'delivery'>,
  ): Promise<AttemptEnding> {
    const { timeoutMs, clock } = this.#scope.settings;
    const { signal } = delivery;
    const onAbort = () => {
      if (is(signal?.reason, WorkerStoppedError)) this.interrupt(signal.reason);
      else this.#abort.abort(signal?.reason);
    };
    if (signal?.aborted) onAbort();
    if (this.#forcedEnding) return this.#forcedEnding;
    signal?.addEventListener('abort', onAbort);
    const timeOut = () => this.interrupt(new TimeoutError(timeoutMs));
    const cancel = timeoutMs === Infinity ? undefined : clock.setTimer(timeoutMs, timeOut);
    const members: Omit<JobContext, 'signal'> = {
      attempt,
      version,
      delivery,
      once: (step, fn, options) => this.#track(this.#once(step, fn, options)),
      transaction: (fn) => this.#track(this.#transaction(fn)),
      completeIn: (transaction, result) =>
        this.#track(this.#completeIn(transaction, result), notAwaited),
    };
    const ctx = withSignal(Object.assign(members, this.#scope.control?.context), this.#abort);
    const ending = await new Promise<AttemptEnding>((resolve) => {
      this.#stopWaiting = resolve;
      this.handlerEnded = this.#callHandler(job, ctx).then((end) => {
        this.handlerEnded = undefined;
        if (end.failed) this.thrown = end;
        resolve(this.#hasCalledCompleteIn ? this.#findCommit(end) : end);
      });
    });
    cancel?.();
    signal?.removeEventListener('abort', onAbort);
    return this.#forcedEnding ?? ending;
  }

  interrupt(error: Error): void {
    this.#forcedEnding ??= { failed: true, error };
    this.interruption ??= error;
    this.#abort.abort(error);
    this.#stopWaiting?.(this.#forcedEnding);
  }

  async #callHandler(job: unknown, ctx: JobContext): Promise<AttemptEnding> {
    let ending: AttemptEnding;
    try {
      ending = { failed: false, value: await this.#scope.settings.handler(job, ctx) };
    } catch (error) {
      ending = { failed: true, error };
    }
    this.#closedBecause = ending.failed ? 'the handler has thrown' : HAS_RETURNED;
    // Wait for any step that is still running, as after Promise.all has rejected. Otherwise that
    // step would look uncertain to the next attempt.
    const leftBehind = this.#inFlight.size > 0 ? await Promise.allSettled(this.#inFlight) : [];
    if (ending.failed) return ending;
    // The handler cannot have handled a failure that came after it returned.
    const late = leftBehind.find((call) => call.status === 'rejected');
    return this.#unhandledFailure() ?? (late ? { failed: true, error: late.reason } : ending);
  }

  async #once<T>(name: string, fn: (key: string) => T | Promise<T>, options: OnceOptions) {
    this.#refuseIfClosed('ctx.once');
    const step = checkStep(name, fn, options);
    this.#steps ??= new Set();
    if (this.#scope.isAnonymous || this.#steps.has(name)) {
      const error = this.#scope.isAnonymous ? anonymous() : repeated(name);
      this.#forcedEnding ??= { failed: true, error };
      throw error;
    }
    this.#steps.add(name);
    try {
      return (await runStep(this.#scope, step, this)) as Recorded<T>;
    } catch (error) {
      this.#steps.delete(name);
      // Even if the handler catches this error, a job with an uncertain step must not complete.
      if (is(error, OutcomeUnknownError)) this.#forcedEnding ??= { failed: true, error };
      throw error;
    }
  }

  async #transaction<T>(fn: (transaction: Transaction) => T | Promise<T>): Promise<T> {
    this.#refuseIfClosed('ctx.transaction');
    if (this.#inFlight.size > 0) {
      throw new TypeError('ctx.transaction was called while a ctx.once step is still running.');
    }
    const { settings, held, completion } = this.#scope;
    const { records, timeoutMs } = settings;
    if (!records.transact) {
      throw new TypeError('ctx.transaction needs a store in your database, such as postgresStore.');
    }
    const unhandled = this.#unhandledFailure();
    if (unhandled) throw unhandled.error;
    this.#closedBecause = "ctx.transaction is the handler's last act";
    this.hasTransacted = true;
    let value!: T;
    let committed!: CompleteCommand;
    const work = async (transaction: Transaction) => {
      this.#ownTransaction = transaction;
      value = await fn(transaction);
      committed = this.#writtenCompletion?.committed ?? completion(value);
      held.isCommitting = true;
      return committed;
    };
    try {
      await records.transact({ lease: held.lease, signal: this.#abort.signal, timeoutMs, work });
    } catch (error) {
      if (is(error, StoreError) || is(error, LeaseLostError)) this.interrupt(error);
      throw error;
    } finally {
      held.isCommitting = false;
      this.#ownTransaction = undefined;
    }
    this.#forcedEnding = this.#writtenCompletion ?? { failed: false, value, committed };
    return value;
  }

  /**
   * The handler may call this again, as when it reruns a transaction after a serialization failure.
   */
  async #completeIn(transaction: Transaction, value: unknown): Promise<void> {
    checkTransaction(transaction, "ctx.completeIn's transaction");
    const { settings, completion } = this.#scope;
    const written = { failed: false, value, committed: completion(value) } as const;
    // `ctx.transaction` writes the completion itself, when its function returns.
    if (transaction !== this.#ownTransaction) {
      if (this.#forcedEnding?.failed || this.#closedBecause !== COMPLETE_IN_CALLED) {
        this.#refuseIfClosed('ctx.completeIn');
      }
      if (this.#inFlight.size > 0) {
        throw new TypeError('ctx.completeIn was called while another ctx call is still running.');
      }
      if (!settings.records.completeIn) {
        throw new TypeError(
          'ctx.completeIn needs a store in your database, such as postgresStore.',
        );
      }
      const unhandled = this.#unhandledFailure();
      if (unhandled) throw unhandled.error;
      this.#closedBecause = COMPLETE_IN_CALLED;
      this.#hasCalledCompleteIn = true;
      this.hasTransacted = true;
      try {
        await settings.records.completeIn(transaction, written.committed);
      } catch (error) {
        // Even if the handler catches this error, the job has not been completed.
        this.#completeInFailure = { failed: true, error };
        throw error;
      }
      // An attempt that ended meanwhile has been reported as failed.
      if (this.#forcedEnding?.failed) throw this.#forcedEnding.error;
    }
    this.#writtenCompletion = written;
  }

  /**
   * Asks the database whether the completion was committed. If it was, the job is complete whatever
   * the handler returned or threw.
   */
  async #findCommit(ending: AttemptEnding): Promise<AttemptEnding> {
    const { settings, held, writes } = this.#scope;
    const find = async () => settings.records.findCommit?.(held.lease);
    try {
      while (!this.interruption) {
        const commit = await writes.tryOnce(find);
        if (commit === 'committed' && this.#writtenCompletion) return this.#writtenCompletion;
        if (commit === 'lease-lost') throw new LeaseLostError();
        if (commit !== 'open') break;
        await sleep(OPEN_TRANSACTION_POLL_MS, { clock: settings.clock });
      }
    } catch (error) {
      return { failed: true, error };
    }
    if (ending.failed) return ending;
    const error = new Error('The transaction that was given to ctx.completeIn did not commit.');
    return this.#completeInFailure ?? { failed: true, error };
  }

  #refuseIfClosed(call: string): void {
    if (this.#forcedEnding?.failed) throw this.#forcedEnding.error;
    // The job is completed without this call, and the caller may well swallow the refusal.
    if (this.#closedBecause === HAS_RETURNED) {
      const text = `${call} came after its handler had returned, so it did nothing. Await it.`;
      this.#scope.warn('CALL_AFTER_RETURN', text);
    }
    if (this.#closedBecause) throw new TypeError(`${call} is refused: ${this.#closedBecause}.`);
  }

  #unhandledFailure() {
    for (const { failure } of this.#unhandled) if (failure) return failure;
    return undefined;
  }

  /** `ifUnhandled` gives the error that fails the attempt if nothing awaits or catches the call. */
  #track<T>(call: Promise<T>, ifUnhandled = (error: unknown) => error): Promise<T> {
    const record: { failure?: AttemptEnding & { failed: true } } = {};
    this.#inFlight.add(call);
    this.#unhandled.add(record);
    call.then(
      () => this.#inFlight.delete(call),
      (error) => {
        this.#inFlight.delete(call);
        record.failure = { failed: true, error: ifUnhandled(error) };
      },
    );
    const watched = new WatchedPromise<T>((resolve) => resolve(call));
    // The attempt reports an unhandled failure itself, so the rejection must not end the process.
    watched.catch(() => {});
    watched.onHandled = () => this.#unhandled.delete(record);
    return watched;
  }
}
