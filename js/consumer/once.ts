import { randomUUID } from 'node:crypto';
import {
  is,
  LeaseLostError,
  OutcomeUnknownError,
  RateLimitedError,
  RetryableError,
  TerminalError,
} from '../errors.js';
import type { AttemptScope } from './attempt.js';
import type { OnceOptions } from './context.js';
import { stepKey } from './keys.js';
import { checkName, spanMs } from './options.js';
import { fromStored } from './results.js';

interface Step {
  readonly step: string;
  readonly fn: (key: string) => unknown;
  /** 0 for `'review'`. */
  readonly retryWithinMs: number;
}

/** Returns for how long an uncertain call may be repeated. */
export function checkOnceCall(step: string, fn: unknown, options: OnceOptions): number {
  checkName(step, "ctx.once's step");
  if (typeof fn !== 'function') throw new TypeError('ctx.once needs a function to call.');
  const choice = options?.ifUncertain;
  if (choice === 'review') return 0;
  if (choice?.retryWithinMs !== undefined) {
    return spanMs(choice.retryWithinMs, 'retryWithinMs', 1);
  }
  throw new TypeError("ctx.once needs ifUncertain: 'review' or { retryWithinMs }.");
}

/** Commits the decision, calls the function, and commits what is then known of its effect. */
export async function runStep(
  { settings: { records }, lease, writes, toStored }: AttemptScope,
  { step, fn, retryWithinMs }: Step,
  signal: AbortSignal,
  interrupt: (error: Error) => void,
): Promise<unknown> {
  const call = { step, id: randomUUID() };
  const cancel = () => records.cancelStep(lease.key, call);
  const stop = (error: Error): never => {
    interrupt(error);
    throw error;
  };
  // The decision may have been committed although its reply was lost.
  const withdraw = (error: Error): never => {
    writes.sendInBackground(cancel);
    return stop(error);
  };

  const begin = () => records.beginStep(lease, call, retryWithinMs);
  const decision = await writes.send(begin).catch(withdraw);
  if (decision.found === 'done') return fromStored(decision.result);
  if (decision.found === 'uncertain') throw new OutcomeUnknownError(step);
  if (decision.found === 'lease-lost') withdraw(new LeaseLostError());
  if (signal.aborted) withdraw(signal.reason);

  let value: unknown;
  try {
    value = await fn(stepKey(lease.key, step));
  } catch (error) {
    if (hadNoEffect(error)) await writes.send(cancel).catch(stop);
    else if (retryWithinMs === 0) throw new OutcomeUnknownError(step, { cause: error });
    throw error;
  }
  const result = toStored(value);
  await writes.send(() => records.finishStep(lease.key, call, result)).catch(stop);
  return value;
}

function hadNoEffect(error: unknown): boolean {
  if (is(error, RetryableError)) return error.notPerformed;
  // A nested step's doubt is this step's too.
  if (is(error, OutcomeUnknownError)) return false;
  return is(error, RateLimitedError) || is(error, TerminalError);
}
