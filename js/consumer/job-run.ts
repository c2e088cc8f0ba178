import { is, LeaseLostError, OutcomeUnknownError } from '../errors.js';
import { auditEntryOf } from '../store/audit.js';
import type { ClaimCommand, CompleteCommand, Lease } from '../store/commands.js';
import { isKeyless, runsAnonymously } from '../store/job-key.js';
import type { Claim, Claimed, Unavailable } from '../store/records.js';
import { fromStored, toStored } from '../store/results.js';
import { contentHashesOf } from '../store/rules/claim.js';
import { kindOf } from '../store/rules/kind.js';
import type { Outcome } from '../transport/delivery.js';
import { runUnlessPaused } from './admission.js';
import { Attempt, type AttemptEnding } from './attempt.js';
import type { JobFate } from './breaker.js';
import { conflictHint } from './conflict-hint.js';
import { DeliveryRun } from './delivery-run.js';
import { explain, respondTo, StillRunningError, stackOf, summarize } from './failure.js';
import type { Isolation } from './isolation.js';
import { HeldLease } from './lease.js';
import { readEdited, type ValidMessage } from './message.js';
import type { Pause } from './pauses.js';

const WAIT_FOR_OWN_ATTEMPT_MS = 1_000;

/** Takes one valid message through its claim and its attempt to an outcome. */
export class JobRun extends DeliveryRun<ValidMessage> {
  readonly #jobKey = this.message.facts.key;
  #fate: JobFate;
  #pause = this.state.pause;

  run(isolation: Isolation): Promise<Outcome> {
    return runUnlessPaused(this.state, {
      message: this.message,
      run: (pause) => this.#runUnder(pause, isolation),
      defer: (reason, delayMs) => this.defer(reason, delayMs),
      fate: () => this.#fate,
    });
  }

  #runUnder(pause: Pause, isolation: Isolation): Promise<Outcome> {
    this.#pause = pause;
    return this.withStore(
      async () =>
        (await isolation.run(false, () => this.#claimBesideOthers())) ??
        isolation.run(true, () => this.#claimAlone()),
    );
  }

  /**
   * Returns undefined if the job must run alone. The job is not claimed yet, so waiting for its
   * turn uses up no attempt.
   */
  async #claimBesideOthers(): Promise<Outcome | undefined> {
    if (this.message.asSpelled) await this.#adoptSpelledKey();
    const first = await this.#claim(false);
    const { claim } = first;
    if (claim.found !== 'running' || claim.dueInMs > 0 || !this.#mayTakeOver()) {
      return await this.#carryOut(first);
    }
    return this.#mustRunAlone(claim) ? undefined : this.#carryOut(await this.#claim(true));
  }

  /**
   * A job may be stored under a key that hashed its dates as they were spelled. The delivery then
   * uses that key, so that the job keeps its steps.
   */
  async #adoptSpelledKey(): Promise<void> {
    const { facts, letter, letters } = this.message.asSpelled as ValidMessage;
    if (!(await this.writes.tryOnce(() => this.settings.records.exists(facts.key)))) return;
    // `facts` is changed in place, because the report refers to the same object.
    Object.assign(this.message.facts, facts);
    Object.assign(this.message, { letter, letters });
  }

  async #claimAlone(): Promise<Outcome> {
    return this.#carryOut(await this.#claim(this.#mayTakeOver()));
  }

  #mayTakeOver(): boolean {
    return !this.state.running.has(this.#jobKey) && !this.state.link.hasJustRecovered;
  }

  /**
   * Whether a job with an expired lease must run alone. It must if its lease has expired before, or
   * if another job's crash could use up its last attempt.
   */
  #mustRunAlone({ attempts, takeovers }: Unavailable): boolean {
    const attemptsLeft = this.settings.retry.maxAttempts - attempts;
    return attemptsLeft === 1 || (attemptsLeft > 1 && takeovers > 0);
  }

  async #claim(takesOver: boolean) {
    const { records, clock, leaseMs, ignoresConflicts } = this.settings;
    const { facts, contentHash, comparableHash, spelledComparableHash, letter, letters } =
      this.message;
    const { contract, formerNames, jobType } = kindOf(this.settings.contract, letter.jobType);
    const lease = { key: facts.key, token: clock.uuid(), leaseMs, memory: undefined };
    const command: ClaimCommand = {
      type: 'claim',
      message: facts,
      lease,
      contract,
      formerNames,
      jobType,
      spelledComparableHash,
      lacksVersion: this.message.lacksVersion,
      contentHash,
      comparableHash,
      origin: this.origin,
      ignoresConflicts,
      takesOver,
      letters,
    };
    const sentAt = clock.monotonic();
    try {
      return { lease, sentAt, claim: await this.writes.tryOnce(() => records.claim(command)) };
    } catch (error) {
      // The claim may have been committed although its reply was lost.
      this.#refundAttempt(lease, error);
      throw error;
    }
  }

  #carryOut({ lease, sentAt, claim }: { lease: Lease; sentAt: number; claim: Claim }) {
    this.claimedWith = lease;
    if (claim.found !== 'claimed') return this.#answerUnclaimed(claim);
    const { attempt, reason } = claim;
    this.report({ event: 'claimed', attempt, reason });
    if (attempt > this.settings.retry.maxAttempts) {
      // The job itself may be what crashes its workers, so it is not run again.
      const errorMessage = 'The last attempt ended without a word from its worker.';
      const contentHashes = this.#adoptEdits();
      const hint = 'The job may kill its worker, or block it for longer than leaseMs.';
      const cause = { reason: 'RETRIES_EXHAUSTED', errorMessage, hint };
      return this.deadLetter({ lease, ...cause, contentHashes });
    }
    if (!this.state.running.has(this.#jobKey)) return this.#attempt(lease, sentAt, claim);
    return this.#fail(lease, claim, new StillRunningError(), false);
  }

  /**
   * Answers a delivery that could not claim its job, because the job is held, not due or has ended.
   */
  #answerUnclaimed(claim: Exclude<Claim, Claimed>): Promise<Outcome> {
    switch (claim.found) {
      case 'conflict': {
        const hint = conflictHint(claim, isKeyless(this.settings, this.settings.contract));
        return this.deadLetter({ reason: 'KEY_CONFLICT', hint });
      }
      case 'completed':
        return this.answer({ status: 'duplicate', result: fromStored(claim.result) });
      case 'erased':
        return this.answer({ status: 'duplicate', result: undefined }, { reason: 'ERASED' });
      case 'dead-lettered': {
        const { reason, deadLetterId } = claim;
        if (this.message.delivery.control?.isAwaited && !claim.isSameMessage) {
          const hint = `A flow waits for this copy of dead letter ${deadLetterId}. Redrive both.`;
          return this.deadLetter({ reason, hint });
        }
        return this.answer({ status: 'dead-lettered', reason, deadLetterId });
      }
      default: {
        const isDue = claim.dueInMs <= 0;
        const reason = claim.found === 'waiting' && !isDue ? 'NOT_DUE' : 'IN_PROGRESS';
        const waitMs = isDue ? this.settings.leaseMs : claim.dueInMs;
        // The handler has requeued this same message, and is about to release the job.
        const isAhead = claim.found === 'running' && claim.isSameMessage;
        const delayMs = isAhead ? Math.min(waitMs, WAIT_FOR_OWN_ATTEMPT_MS) : waitMs;
        return this.answer({ status: 'deferred', reason, delayMs });
      }
    }
  }

  async #attempt(lease: Lease, sentAt: number, claim: Claimed): Promise<Outcome> {
    const { settings, writes } = this;
    const { attempt } = claim;
    const { job, facts, delivery } = this.message;
    const completion = (value: unknown): CompleteCommand => {
      const { result, error } = this.#toStored(value);
      return { type: 'complete', message: facts, lease, attempt, result, error };
    };
    const claimedAt = settings.clock.monotonic();
    const held = new HeldLease(lease, sentAt, settings, () =>
      running.interrupt(new LeaseLostError()),
    );
    const toStored = (value: unknown) => this.#toStored(value).result;
    const { control } = delivery;
    const isAnonymous = runsAnonymously(delivery, settings, settings.contract);
    const { warn } = this.state;
    const scope = { settings, held, writes, control, isAnonymous, toStored, completion, warn };
    const running: Attempt = new Attempt(scope);
    this.state.running.add(this.#jobKey);
    try {
      if (claim.deferredFor === 'SERIALIZATION_FAILURE') {
        const isHeld = await writes.send(() => held.holdFor(settings.timeoutMs));
        if (!isHeld) return await this.leaseLost(lease, attempt);
      }
      const ending = await running.run(job, { attempt, version: facts.version, delivery });
      if (!ending.failed) {
        const command = ending.committed ?? completion(ending.value);
        return await this.#complete(command, ending, running.thrown);
      }
      const ageMs = claim.ageMs + settings.clock.monotonic() - claimedAt;
      return await this.#fail(lease, { ...claim, ageMs }, ending.error, running.hasTransacted);
    } finally {
      held.release();
      if (held.longestStallMs > lease.leaseMs) this.#warnOfStall(held.longestStallMs);
      this.#forgetWhenHandlerEnds(running);
    }
  }

  #warnOfStall(ms: number): void {
    const stall = `this process stood still for ${Math.round(ms)} ms during a job, so another worker may run it too.`;
    const advice = 'Move blocking calls off the main thread, or raise leaseMs.';
    this.state.warn('PROCESS_STALLED', `${stall} ${advice}`);
  }

  #forgetWhenHandlerEnds({ handlerEnded }: Attempt): void {
    const forget = () => void this.state.running.delete(this.#jobKey);
    if (!handlerEnded) forget();
    else {
      const { clock, leaseMs } = this.settings;
      const text = `a handler has ignored its signal for ${leaseMs} ms, and keeps one of its worker's places. Pass ctx.signal to its calls.`;
      const warn = () => this.state.warn('HANDLER_HANGS', text);
      const cancelWarning = clock.setTimer(leaseMs, warn, { isBackground: true });
      const ended = handlerEnded.then(forget).then(cancelWarning);
      this.message.delivery.onLeftRunning?.(ended);
    }
  }

  async #complete(
    command: CompleteCommand,
    ending: AttemptEnding & { failed: false },
    afterCommit: Attempt['thrown'],
  ): Promise<Outcome> {
    this.#fate = 'completed';
    const write = () => this.settings.records.complete(command);
    const isHeld = ending.committed || (await this.writes.send(write));
    if (!isHeld) return this.leaseLost(command.lease, command.attempt);
    if (afterCommit) {
      const text = `the handler threw ${summarize(afterCommit.error).name} after its transaction had completed the job, so the rest of it never runs. Make the transaction its last act.`;
      this.state.warn('ERROR_AFTER_COMMIT', text);
    }
    const entry = auditEntryOf(command);
    this.report(afterCommit ? { ...entry, afterCommit } : entry);
    return { status: 'completed', result: ending.value };
  }

  async #fail(
    lease: Lease,
    claim: Claimed,
    error: unknown,
    hasTransacted: boolean,
  ): Promise<Outcome> {
    const { attempt } = claim;
    const { control } = this.message.delivery;
    const response = respondTo(error, claim, this.settings, { hasTransacted, control });
    const thrown = is(error, OutcomeUnknownError) ? (error.cause ?? error) : error;
    if (response.action === 'lease-lost') return this.leaseLost(lease, attempt);
    if (response.action === 'dead-letter') {
      const { reason, pauseMs = 0 } = response;
      if (reason === 'RETRIES_EXHAUSTED' || reason === 'OUTCOME_UNKNOWN') this.#fate = 'failed';
      this.#pause.rateLimit(pauseMs);
      const errorDetails = { errorMessage: explain(error), stack: stackOf(thrown) };
      const contentHashes = this.#adoptEdits();
      return this.deadLetter(
        { lease, attempt, reason, contentHashes, ...errorDetails },
        { thrown },
      );
    }
    const { action, delayMs } = response;
    if (action === 'store-down') {
      this.state.link.markDown(thrown);
      this.#refundAttempt(lease, thrown);
      return this.defer('STORE_UNAVAILABLE', delayMs, { thrown });
    }
    if (action === 'retry') this.#fate = 'failed';
    const reason = response.action === 'defer' ? response.reason : undefined;
    if (reason === 'RATE_LIMITED') this.#pause.rateLimit(delayMs);
    const { records } = this.settings;
    const fields = {
      message: this.message.facts,
      lease,
      attempt,
      delayMs,
      error: summarize(thrown),
    };
    const command = reason
      ? ({ type: 'defer', reason, ...fields } as const)
      : ({ type: 'retry', ...fields } as const);
    const isHeld = await this.writes.send(() =>
      command.type === 'retry' ? records.retry(command) : records.defer(command),
    );
    if (!isHeld) return this.leaseLost(lease, attempt, { thrown });
    this.report({ ...auditEntryOf(command), thrown });
    return command.type === 'retry'
      ? { status: 'retry', delayMs }
      : { status: 'deferred', reason: command.reason, delayMs };
  }

  /**
   * Puts the handler's edits of its message into the dead letter, so that a redrive resumes from
   * them. Returns the hashes of the body that the letter will hold.
   */
  #adoptEdits(): string[] {
    const edited = readEdited(this.message, this.settings) ?? this.message;
    const { letter, letters, contentHash, comparableHash } = edited;
    Object.assign(this.message, { letter, letters });
    return contentHashesOf(contentHash, comparableHash);
  }

  /**
   * Refunds the attempt once the store is back. The job is due at once, because the broker delays
   * the message.
   */
  #refundAttempt(lease: Lease, thrown: unknown): void {
    this.writes.sendInBackground(() =>
      this.settings.records.defer({
        type: 'defer',
        message: this.message.facts,
        lease,
        reason: 'STORE_UNAVAILABLE',
        delayMs: 0,
        error: summarize(thrown),
      }),
    );
  }

  /** A value that cannot be stored is recorded as undefined, since the work is done regardless. */
  #toStored(value: unknown): Pick<CompleteCommand, 'result' | 'error'> {
    try {
      return { result: toStored(value) };
    } catch (problem) {
      const text =
        'a handler or step returned what cannot be recorded. It is recorded as undefined.';
      this.state.warn('RESULT_NOT_STORED', text);
      return { result: null, error: summarize(problem) };
    }
  }
}
