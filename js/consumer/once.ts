import {
  is,
  LeaseLostError,
  OutcomeUnknownError,
  RateLimitedError,
  RetryableError,
  SnoozeError,
  StoreError,
  TerminalError,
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
  /** For how long an uncertain call may be repeated: 0 for `'review'`. */
  readonly retryWithinMs: number;
}

const TRIES_TO_RENEW = 5;
export function checkStep(name: string, fn: Step['fn'], options: OnceOptions): Step {
  checkName(name, "ctx.once's step");
  if (typeof fn !== 'function') throw new TypeError('ctx.once needs a function to call.');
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

/** Commits the decision, calls the function, and commits what is then known of its effect. */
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
  // The decision may have been committed although its reply was lost.
  const withdraw = (error: Error): never => {
    writes.sendInBackground(cancel);
    return stop(error);
  };

  const begin = () => records.beginStep(lease, call, step.retryWithinMs);
  const decision = await writes.send(begin).catch(withdraw);
  if (decision.found === 'done') return fromStored(decision.result);
  if (decision.found === 'uncertain') throw new OutcomeUnknownError(step.name);
  if (decision.found === 'lease-lost') withdraw(new LeaseLostError());
  const key = stepKey(lease.key, step.name);
  // After a stall, an operator may already have resolved this step as not sent, and sent it again.
  for (let tries = 0; !held.isCertain && !attempt.interruption; tries++) {
    if (tries === TRIES_TO_RENEW) withdraw(new StoreError('A renewal takes longer than leaseMs.'));
    if (!(await writes.send(() => held.renew()).catch(withdraw))) withdraw(new LeaseLostError());
  }
  if (attempt.interruption) withdraw(attempt.interruption);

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
  // A nested step's doubt is this step's too.
  if (is(error, OutcomeUnknownError)) return false;
  if (is(error, RetryableError) && error.notPerformed) return true;
  if (is(error, RateLimitedError) || is(error, SnoozeError)) return true;
  return is(error, TerminalError) || holds(notPerformed, error);
}

/** What `ctx.once` throws when its function has thrown, and may have had its effect. */
export function inDoubt({ name, retryWithinMs }: Step, error: unknown): unknown {
  return retryWithinMs === 0 ? new OutcomeUnknownError(name, { cause: error }) : error;
}

/** The second call would get the first one's result, and its own effect would silently not happen. */
export function repeated(name: string): TerminalError {
  const advice = "Give each effect its own name, such as 'send:' and the recipient's id.";
  return new TerminalError('STEP_REPEATED', {
    message: `The step '${name}' was used twice. ${advice}`,
  });
}

/** A redelivery would be another job, which knows nothing of this one's steps. */
export function anonymous(): TerminalError {
  const problem =
    'ctx.once cannot tell a redelivery of this message from a new one, since it has no key and no id.';
  const advice =
    'Give the contract an idempotencyKey, publish with createProducer, or set a message id.';
  return new TerminalError('NO_JOB_IDENTITY', { message: `${problem} ${advice}` });
}
