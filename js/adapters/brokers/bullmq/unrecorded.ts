// Processes the jobs that have no record in a store. Such a job is checked against its contract and
// given to its handler. Retries and failures are left to BullMQ.
import { DelayedError, type Job, UnrecoverableError } from 'bullmq';
import { tryCheckValue, tryDecodeForConsume } from '../../../boundary/codec/calls.js';
import { systemClock } from '../../../clock.js';
import { type JobContext, withSignal } from '../../../consumer/context.js';
import { holds } from '../../../consumer/failure.js';
import type { HandlerWithOptions } from '../../../consumer/handlers.js';
import { checkTimeout, DEFAULT_MAX_AGE_MS } from '../../../consumer/options.js';
import {
  is,
  RateLimitedError,
  RetryableError,
  SnoozeError,
  TerminalError,
  TimeoutError,
} from '../../../errors.js';
import type { Contract, InvalidMessageError } from '../../../index.js';
import { optionalFunction } from '../../../options.js';
import type { Offloader } from '../../../store/offloads.js';
import { deliveryOf } from './delivery.js';

export type Processor = (job: Job, token?: string, signal?: AbortSignal) => Promise<unknown>;

/** `Retry-After: 0` must not make a busy loop. */
const SHORTEST_WAIT_MS = 1_000;

export function unrecordedProcessor(
  type: string,
  contractOf: () => Contract,
  options: HandlerWithOptions<unknown>,
  offloader: Offloader | undefined,
): Processor {
  const { handler, timeoutMs: given, isTerminal, ...rest } = options;
  refuseWithoutRecord(rest, `The handler of '${type}'`);
  optionalFunction(isTerminal, 'isTerminal');
  const timeoutMs = checkTimeout(given ?? Infinity);
  const refuse = (call: string) => () =>
    Promise.reject(
      new TypeError(
        `${call} needs a record. Give bullmqProcessor a store, and list '${type}' in any \`recorded\`.`,
      ),
    );
  const [once, transaction, completeIn] = ['once', 'transaction', 'completeIn'].map((call) =>
    refuse(`ctx.${call}`),
  );

  return async (job, token, signal) => {
    const checked =
      (offloader &&
        Array.isArray(job.data) &&
        (await followPointer(job, contractOf(), offloader))) ||
      tryCheckValue(job.data, contractOf());
    if (!checked.ok) throw failureOf(checked.error);
    const { value, version } = checked;
    const attempt = job.attemptsMade + 1;
    const ctx = {
      attempt,
      version,
      delivery: deliveryOf(job),
      job,
      token,
      once,
      transaction,
      completeIn,
      signal,
    };
    let timeout: TimeoutError | undefined;
    let cancel: (() => void) | undefined;
    // Use BullMQ's own signal, unless BullMQ gives none or a timeout must abort the signal too.
    if (!signal || timeoutMs !== Infinity) {
      const abort = new AbortController();
      signal?.addEventListener('abort', () => abort.abort(signal.reason));
      withSignal(ctx, abort);
      const timeOut = () => {
        timeout = new TimeoutError(timeoutMs);
        abort.abort(timeout);
      };
      if (timeoutMs !== Infinity) cancel = systemClock.setTimer(timeoutMs, timeOut);
    }
    try {
      return await handler(value, ctx as JobContext);
    } catch (error) {
      // Node's own calls wrap the signal's reason in an AbortError, which would hide the timeout.
      const thrown = Object(error).name === 'AbortError' ? (timeout ?? error) : error;
      throw await toBullmqError(thrown, job, token, isTerminal);
    } finally {
      cancel?.();
    }
  };
}

/** Returns undefined unless the job's data is a pointer to an offloaded message. */
async function followPointer(job: Job, contract: Contract, offloader: Offloader) {
  const pointer = Buffer.from(JSON.stringify(job.data));
  const address = offloader.addressIn(pointer);
  if (!address) return undefined;
  const body = await offloader.fetch(address, contract.maxBytes).catch((error) => {
    throw is(error, TerminalError)
      ? new UnrecoverableError(`${error.reason}: ${error.message}`)
      : error;
  });
  // BullMQ may retry the job, which then needs the object again.
  await offloader.keep(pointer, 0).catch(() => {});
  return tryDecodeForConsume(body, contract);
}

/**
 * Refuses every option that is set, because these options need a store. Ignoring an option such as
 * `key` would let the user rely on a guarantee that does not hold.
 */
export function refuseWithoutRecord(options: object, where: string): void {
  const [option] = Object.entries(options).find(([, value]) => value !== undefined) ?? [];
  if (option === undefined) return;
  throw new TypeError(
    `${where} has no option '${option}' for jobs without a record, which need a store.`,
  );
}

export function failureOf({ code, message, hint }: InvalidMessageError): Error {
  return new UnrecoverableError(`${code}: ${message}${hint ? `. ${hint}` : ''}`);
}

async function toBullmqError(
  error: unknown,
  job: Job,
  token: string | undefined,
  isTerminal: HandlerWithOptions<unknown>['isTerminal'],
): Promise<unknown> {
  const waitMs = waitAskedBy(error);
  if (waitMs !== undefined) {
    await job.moveToDelayed(systemClock.now() + waitMs, token ?? job.token);
    return new DelayedError();
  }
  if (is(error, RetryableError)) {
    // BullMQ reads the backoff from this object when it fails the attempt.
    if (error.delayMs !== undefined) job.opts.backoff = { type: 'fixed', delay: error.delayMs };
    return error;
  }
  if (!is(error, TerminalError) && !holds(isTerminal, error)) return error;
  const { message, stack } = Object(error);
  return Object.assign(new UnrecoverableError(message), { stack, cause: error });
}

function waitAskedBy(error: unknown): number | undefined {
  if (is(error, SnoozeError)) return error.delayMs;
  if (!is(error, RateLimitedError) || error.retryAfterMs === undefined) return undefined;
  // A longer `Retry-After` fails the attempt, as it does with a record. It may be a timestamp.
  if (error.retryAfterMs > DEFAULT_MAX_AGE_MS) return undefined;
  return Math.max(error.retryAfterMs, SHORTEST_WAIT_MS);
}
