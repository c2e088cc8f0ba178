import { is, OutcomeUnknownError } from '../errors.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { jobKey, stepKey } from '../store/keys.js';
import type { Transaction } from '../store/records.js';
import { asRecorded } from '../store/results.js';
import { checkTransaction } from '../transaction.js';
import type { JobContext } from './context.js';
import { checkStep, hadNoEffect, inDoubt, repeated } from './once.js';

/**
 * The options of `testContext`. By default `attempt` is 1, `version` is undefined, `delivery` is
 * empty and `signal` never aborts.
 */
export interface TestContextOptions
  extends Partial<Pick<JobContext, 'attempt' | 'version' | 'delivery' | 'signal'>> {
  /**
   * The results of steps that an earlier attempt finished, by name. Those steps' functions are not
   * called. Default: none.
   */
  readonly steps?: Readonly<Record<string, unknown>> | undefined;
  /**
   * What `ctx.transaction` passes to its function, such as a `pg` client or a mock. Default:
   * `ctx.transaction` rejects.
   */
  readonly transaction?: Transaction | undefined;
}

/** A handler's `ctx` that also lets a test see what the handler did with it. */
export interface TestContext extends JobContext {
  /** The results of the finished steps, by name. */
  readonly steps: Readonly<Record<string, unknown>>;
  /** The result that was passed to `ctx.completeIn`, if it was called. The call writes nothing. */
  readonly completion: { readonly result: unknown } | undefined;
  /**
   * The error of an uncertain or a repeated step. A consumer dead-letters such a job even if the
   * handler catches that error.
   */
  readonly failure: Error | undefined;
}

/** Makes a `ctx` for unit-testing a handler, with no consumer and no store. */
export function testContext(options: TestContextOptions = {}): TestContext {
  optionalObject(options, "testContext's options", '{ attempt: 2 }');
  const { attempt = 1, version, delivery = {}, signal, steps, transaction, ...rest } = options;
  refuseUnknown(rest, 'testContext');
  const finished = new Map(Object.entries(steps ?? {}));
  const used = new Set<string>();
  const job = jobKey('test', [delivery.jobKey ?? delivery.messageId ?? '']);
  let [hasTransacted, isInTransaction] = [false, false];
  let runningSteps = 0;
  let failure: Error | undefined;
  let completion: TestContext['completion'];

  function refuseIfClosed(call: string): void {
    if (failure) throw failure;
    if (completion) throw new TypeError(`${call} is refused: ctx.completeIn has been called.`);
    if (!hasTransacted) return;
    throw new TypeError(`${call} is refused: ctx.transaction is the handler's last act.`);
  }

  function refuseBesideStep(call: string): void {
    if (runningSteps === 0) return;
    throw new TypeError(`${call} was called while a ctx.once step is still running.`);
  }

  return {
    attempt: wholeNumber(attempt, 'attempt', 1),
    version,
    delivery,
    signal: signal ?? new AbortController().signal,
    get steps() {
      return Object.fromEntries(finished);
    },
    get completion() {
      return completion;
    },
    get failure() {
      return failure;
    },
    async completeIn(handle, result) {
      checkTransaction(handle, "ctx.completeIn's transaction");
      // A handler may call it again, when it reruns its own transaction.
      if (failure || (hasTransacted && !isInTransaction)) refuseIfClosed('ctx.completeIn');
      refuseBesideStep('ctx.completeIn');
      completion = { result };
    },
    async once(name, fn, choices) {
      refuseIfClosed('ctx.once');
      const step = checkStep(name, fn, choices);
      if (used.has(name)) {
        failure = repeated(name);
        throw failure;
      }
      used.add(name);
      runningSteps++;
      try {
        const value = finished.has(name) ? finished.get(name) : await fn(stepKey(job, name));
        finished.set(name, asRecorded(value));
        return finished.get(name) as never;
      } catch (thrown) {
        const error = hadNoEffect(step, thrown) ? thrown : inDoubt(step, thrown);
        if (is(error, OutcomeUnknownError)) failure ??= error;
        else used.delete(name);
        throw error;
      } finally {
        runningSteps--;
      }
    },
    async transaction(fn) {
      refuseIfClosed('ctx.transaction');
      refuseBesideStep('ctx.transaction');
      if (!transaction)
        throw new TypeError('Give testContext a `transaction`, with a query method.');
      hasTransacted = isInTransaction = true;
      try {
        return await fn(transaction);
      } finally {
        isInTransaction = false;
      }
    },
  };
}
