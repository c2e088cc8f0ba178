import {
  is,
  LeaseLostError,
  OutcomeUnknownError,
  RateLimitedError,
  RetryableError,
  SnoozeError,
  StoreError,
  TerminalError,
  unrecordedEffect,
} from '../errors.js';
import { checkName, optionalFunction, refuseUnknown, spanMs } from '../options.js';
import { stepKey } from '../store/keys.js';
import { fromStored } from '../store/results.js';
import type { AttemptScope } from './attempt-scope.js';
import type { OnceOptions } from './context.js';
import { holds } from './failure.js';

export interface Step extends Pick<OnceOptions, 'notPerformed'> {
  readonly name: string;
  readonly fn: (key: string) => unknown;
  /** How long after the first call an uncertain call may be repeated. It is 0 for `'review'`. */
  readonly retryWithinMs: number;
}

const TRIES_TO_RENEW = 5;
export function checkStep(name: string, fn: Step['fn'], options: OnceOptions): Step {
  checkName(name, "ctx.once's step");
  if (typeof fn !== 'function') {
    throw unrecordedEffect(
      'ctx.once needs a function to call. Write `() => send()`, not `send()`.',
    );
  }
  const { ifUncertain, notPerformed, ...rest } = options ?? {};
  optionalFunction(notPerformed, 'notPerformed');
  const { retryWithinMs, ...restOfChoice } = ifUncertain === 'review' ? {} : Object(ifUncertain);
  if (ifUncertain !== 'review' && retryWithinMs === undefined) {
    throw new TypeError("ctx.once needs ifUncertain: 'review' or { retryWithinMs }.");
  }
  refuseUnknown({ ...rest, ...restOfChoice }, 'ctx.once');
  const ms = ifUncertain === 'review' ? 0 : spanMs(retryWithinMs, 'retryWithinMs', 1);
  return { name, fn, notPerformed, retryWithinMs: ms };
}

/**
 * Records that the step is about to be called, calls its function, and then records the result or
 * that the call had no effect.
 */
export async function runStep(
  { settings: { records, clock }, held, writes, toStored, control }: AttemptScope,
  step: Step,
  attempt: { readonly interruption: Error | undefined; interrupt(error: Error): void },
): Promise<unknown> {
  const { lease } = held;
  const { fn } = step;
  const call = { step: step.name, id: clock.uuid() };
  const cancel = () => records.cancelStep(lease, call);
  const stop = (error: Error): never => {
    attempt.interrupt(error);
    throw error;
  };
  // Cancels the call, whose beginning may have been committed even if the reply was lost.
  const withdraw = (error: Error): never => {
    writes.sendInBackground(cancel);
    return stop(error);
  };

  let askedAt = 0;
  const begin = () => {
    askedAt = clock.monotonic();
    return records.beginStep(lease, call, step.retryWithinMs);
  };
  const decision = await writes.send(begin).catch(withdraw);
  if (decision.found === 'done') return fromStored(decision.result);
  if (decision.found === 'uncertain') throw new OutcomeUnknownError(step.name);
  if (decision.found !== 'go') return withdraw(new LeaseLostError());
  const key = stepKey(lease.key, step.name);
  // If this process has stalled, confirm the lease before the call. An operator may meanwhile have
  // resolved this step as not sent, and another worker may have sent it.
  for (let tries = 0; !held.isCertain && !attempt.interruption; tries++) {
    if (tries === TRIES_TO_RENEW)
      withdraw(new StoreError('Renewing the lease takes longer than leaseMs.'));
    if (!(await writes.send(() => held.renew()).catch(withdraw))) withdraw(new LeaseLostError());
  }
  if (attempt.interruption) withdraw(attempt.interruption);
  // A stall may also have outlasted the provider's memory of the key.
  if (clock.monotonic() - askedAt >= (decision.repeatableMs ?? Infinity)) {
    await writes.send(cancel).catch(stop);
    throw new OutcomeUnknownError(step.name);
  }

  let value: unknown;
  try {
    value = await fn(key);
  } catch (error) {
    const isPostponed = control?.postponedMs(error) !== undefined;
    if (!isPostponed && !hadNoEffect(step, error)) throw inDoubt(step, error);
    await writes.send(cancel).catch(stop);
    throw error;
  }
  const result = toStored(value);
  await writes.send(() => records.finishStep(lease, call, result)).catch(stop);
  return fromStored(result);
}

export function hadNoEffect({ notPerformed }: Step, error: unknown): boolean {
  // If a nested step is uncertain, this step is uncertain too.
  if (is(error, OutcomeUnknownError)) return false;
  if (is(error, RetryableError) && error.notPerformed) return true;
  if (is(error, RateLimitedError) || is(error, SnoozeError)) return true;
  return is(error, TerminalError) || holds(notPerformed, error);
}

/** What `ctx.once` throws when its function has thrown, and may have had its effect. */
export function inDoubt({ name, retryWithinMs }: Step, error: unknown): unknown {
  return retryWithinMs === 0 ? new OutcomeUnknownError(name, { cause: error }) : error;
}

/**
 * A step name may be used once. A second call would get the first call's result, and its own effect
 * would silently not happen.
 */
export function repeated(name: string): TerminalError {
  const advice = "Give each effect its own name, such as 'send:' and the recipient's id.";
  return new TerminalError('STEP_REPEATED', {
    message: `The step '${name}' was used twice. ${advice}`,
  });
}

/**
 * Without a key or an id, a redelivery would be a new job that knows nothing of this job's steps.
 */
export function anonymous(): TerminalError {
  const problem =
    'ctx.once cannot tell a redelivery of this message from a new one, since it has no key and no id.';
  const advice =
    'Give the contract an idempotencyKey, publish with createProducer, or set a message id.';
  return new TerminalError('NO_JOB_IDENTITY', { message: `${problem} ${advice}` });
}
