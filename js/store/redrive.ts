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

export interface RedriveOptions extends ActionOptions {
  /** A transport, or a JSON Lines file to append to. A dry run needs neither. */
  readonly to?: Transport | { readonly jsonLines: string } | undefined;
  /** The most messages to send in a second, evenly spaced. Default: no limit. */
  readonly perSecond?: number | undefined;
  /** Called before the first letter and after each. If it throws, the redrive ends with that error. */
  readonly onProgress?: ((progress: RedriveProgress) => void) | undefined;
  /** Stops the redrive. The message under way gets two seconds more. The report is still returned. */
  readonly signal?: AbortSignal | undefined;
}

export interface RedriveProgress {
  /** How many were open at the start. Some may be closed by others before their turn. */
  readonly total: number;
  readonly redriven: number;
  readonly skipped: number;
}

/** This list may gain members. */
export type SkipReason =
  'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';

export interface RedriveReport {
  readonly redriven: string[];
  /** These were not sent, and stay as they were. */
  readonly skipped: {
    readonly id: string;
    readonly reason: SkipReason;
    readonly detail?: string;
  }[];
  /** Present if `signal` ended it early. The letters that it did not reach stay open. */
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
    const tell = () => onProgress?.({ total, redriven: redriven.length, skipped: skipped.length });
    tell();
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
      tell();
    }
    return { redriven, skipped };
  }
  return isDryRun ? redriveEach() : sendingTo(to, clock, signal, redriveEach);
}

function isTransport(to: RedriveOptions['to']): to is Transport {
  return typeof to === 'object' && to !== null && 'send' in to;
}

/** Each send has a new id: a broker that remembers the first one would drop it without a word. */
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

/** A timer that fires this late is made up for. A longer stall is not, or a burst would follow it. */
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

/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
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
  const { resend, deliveries } = reopened.letter;
  try {
    await send(letter, { ...resend, body });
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
  await ledger.run({ type: 'markRedriven', id, jobKey, deliveries, actor });
  return undefined;
}
