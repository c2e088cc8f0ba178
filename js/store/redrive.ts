import { type Clock, sleep } from '../clock.js';
import { optionalFunction, optionalType } from '../options.js';
import { DEFAULT_SEND_POLICY, Sender } from '../transport/sender.js';
import { type OutgoingMessage, type Transport, TransportError } from '../transport/transport.js';
import { type ActionOptions, actionOf } from './action.js';
import { receiversOf } from './cause.js';
import { MAX_KEPT_BYTES } from './commands.js';
import { type DeadLetterFilter, exactSelectionOf } from './dead-letter-filter.js';
import { type DeadLetter, openLetters, totalOf } from './dead-letters.js';
import type { Desk } from './desk.js';
import { JsonLinesFile } from './json-lines.js';

/** The options of `store.deadLetters.redrive`. */
export interface RedriveOptions extends ActionOptions {
  /**
   * Where to send the messages: a transport, or a JSON Lines file to append to. Only a dry run may
   * leave it out.
   */
  readonly to?: Transport | { readonly jsonLines: string } | undefined;
  /** The most messages to send in a second, evenly spaced. Default: no limit. */
  readonly perSecond?: number | undefined;
  /** Called before the first letter and after each. If it throws, the redrive ends with that error. */
  readonly onProgress?: ((progress: RedriveProgress) => void) | undefined;
  /**
   * Stops the redrive when it aborts. A message that is being sent gets two more seconds. The call
   * still resolves with its report.
   */
  readonly signal?: AbortSignal | undefined;
}

/** What a redrive's `onProgress` is told. */
export interface RedriveProgress {
  /** How many letters were open at the start. Someone else may close some before their turn. */
  readonly total: number;
  readonly redriven: number;
  readonly skipped: number;
}

/** Why a redrive did not send a dead letter. Later releases may add values. */
export type SkipReason =
  'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';

/** The result of `store.deadLetters.redrive`. */
export interface RedriveReport {
  /** The ids of the letters that were sent, or that a dry run would send. */
  readonly redriven: string[];
  /** The letters that were not sent. They are unchanged. */
  readonly skipped: {
    readonly id: string;
    readonly reason: SkipReason;
    readonly detail?: string;
  }[];
  /** Present if `signal` ended the redrive early. The letters that it did not reach stay open. */
  readonly stopped?: true;
}

type Obstacle = Omit<RedriveReport['skipped'][number], 'id'>;
type Send = (letter: DeadLetter, message: Omit<OutgoingMessage, 'deduplicationId'>) => unknown;

export async function redrive(
  desk: Desk,
  filter: DeadLetterFilter,
  options: RedriveOptions = {},
): Promise<RedriveReport> {
  const { to, dryRun, perSecond = Infinity, onProgress, signal, ...rest } = options;
  optionalType(dryRun, 'boolean', 'dryRun');
  const { actor, isDryRun } = actionOf({ ...rest, dryRun: Boolean(dryRun) }, 'redrive');
  if (typeof perSecond !== 'number' || !(perSecond > 0)) {
    throw new TypeError('perSecond must be a number above 0.');
  }
  optionalFunction(onProgress, 'onProgress');
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new TypeError('signal must be an AbortSignal.');
  }
  const { clock } = desk;
  const { groups, letters } = await openLetters(desk, exactSelectionOf(filter, 'redrive'));
  const consumers = receiversOf(groups);
  if (isTransport(to) && consumers.length > 1) {
    const names = consumers.join(', ');
    throw new Error(
      `A transport leads to one queue, so name one consumer or router in the filter: ${names}.`,
    );
  }
  const total = totalOf(groups);
  const awaitTurn = pace(perSecond, clock, signal);

  async function redriveEach(send?: Send): Promise<RedriveReport> {
    const { redriven, skipped }: RedriveReport = { redriven: [], skipped: [] };
    const reportProgress = () =>
      onProgress?.({ total, redriven: redriven.length, skipped: skipped.length });
    reportProgress();
    for await (const letter of letters) {
      let obstacle = obstacleTo(letter);
      if (send && !obstacle) await awaitTurn();
      if (signal?.aborted) return { redriven, skipped, stopped: true };
      try {
        if (send) obstacle ??= await redriveOne(desk, letter, send, actor, redriven.length);
      } catch (error) {
        const isCutShort = signal?.aborted && Object(error).cause instanceof TransportError;
        if (isCutShort) return { redriven, skipped, stopped: true };
        throw error;
      }
      if (obstacle) skipped.push({ id: letter.id, ...obstacle });
      else redriven.push(letter.id);
      reportProgress();
    }
    return { redriven, skipped };
  }
  return isDryRun ? redriveEach() : sendingTo(to, clock, signal, redriveEach);
}

export function isTransport(to: RedriveOptions['to']): to is Transport {
  return typeof to === 'object' && to !== null && 'send' in to;
}

/**
 * Calls `work` with a function that sends to `to`. Each send gets a new deduplication id, because a
 * broker that remembers the original id would silently drop the message.
 */
export async function sendingTo<T>(
  to: RedriveOptions['to'],
  clock: Clock,
  signal: AbortSignal | undefined,
  work: (send: Send) => Promise<T>,
): Promise<T> {
  if (isTransport(to)) {
    const sender = new Sender(to, DEFAULT_SEND_POLICY, clock, signal);
    return work(async (_, message) => {
      const { value: answer } = await sender.sendAlone({
        ...message,
        deduplicationId: clock.uuid(),
      });
      if (answer instanceof TransportError) throw answer;
    });
  }
  if (typeof to?.jsonLines !== 'string') {
    throw new TypeError('to must be a transport, or { jsonLines: path }.');
  }
  const file = await JsonLinesFile.open(to.jsonLines);
  try {
    return await work((letter, message) =>
      file.append(letter, { ...message, deduplicationId: clock.uuid() }),
    );
  } finally {
    await file.close();
  }
}

/**
 * The pacing catches up after a timer that fires up to this late. It does not catch up after a
 * longer stall, because that would send a burst.
 */
const TIMER_SLACK_MS = 5;

/** Returns a function that resolves when the next message may be sent. */
function pace(perSecond: number, clock: Clock, signal: AbortSignal | undefined) {
  let dueAt: number | undefined;
  return async (): Promise<void> => {
    const now = clock.monotonic();
    const turn = Math.max(dueAt ?? now, now - TIMER_SLACK_MS);
    dueAt = turn + 1000 / perSecond;
    if (turn > now) await sleep(turn - now, { clock, signal });
  };
}

function obstacleTo({ uncertainSteps, bytes, isCorrected }: DeadLetter): Obstacle | undefined {
  if (uncertainSteps.length > 0) {
    return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
  }
  return bytes > MAX_KEPT_BYTES && !isCorrected ? { reason: 'BODY_TRUNCATED' } : undefined;
}

/**
 * Reopens the job, sends the message, and only then marks the letter as redriven. A crash at any
 * point therefore leaves the letter open, and a second send is handled as a duplicate.
 */
export async function redriveOne(
  { ledger, adapter }: Desk,
  letter: DeadLetter,
  send: Send,
  actor: string | undefined,
  sentBefore: number,
): Promise<Obstacle | undefined> {
  const { id, jobKey } = letter;
  const reopened = await ledger.run({ type: 'reopen', id, jobKey });
  const [{ body: original, correctedBody: body = original } = {}] = reopened
    ? await adapter.readContents([id])
    : [];
  if (!reopened || !body) return { reason: 'NO_LONGER_OPEN' };
  const { resend, deliveries, isCorrected } = reopened.letter;
  try {
    await send(letter, { ...resend, body, ...(isCorrected && { isCorrected }) });
  } catch (error) {
    // If the message did arrive, it finds its job dead-lettered, and its letter is still open.
    if (reopened.job) await ledger.run({ type: 'closeAgain', id, jobKey, was: reopened.job });
    if (error instanceof TransportError && !error.retryable) {
      return { reason: 'REFUSED_BY_BROKER', detail: error.message };
    }
    const why = [error, Object(error).cause].flatMap((link) => link?.message ?? []).join(' ');
    const progress = `Dead letter ${id} could not be sent, and stays open; ${sentBefore} were sent before it.`;
    throw new Error(`${progress} ${why}`, { cause: error });
  }
  const marked = await ledger.run({ type: 'markRedriven', id, jobKey, deliveries, actor });
  const wasStopped = marked?.letter.state === 'discarded' && marked.job?.state === 'dead-lettered';
  return wasStopped
    ? { reason: 'NO_LONGER_OPEN', detail: 'It was discarded meanwhile.' }
    : undefined;
}
