import { is, LeaseLostError, OutcomeUnknownError } from '../errors.js';
import { asStoredName, auditEntryOf } from '../store/audit.js';
import type { ClaimCommand, CompleteCommand, Lease } from '../store/commands.js';
import { runsAnonymously } from '../store/job-key.js';
import { sha256 } from '../store/keys.js';
import type { Claim, Claimed, Unavailable } from '../store/records.js';
import { fromStored, toStored } from '../store/results.js';
import { contentHashesOf } from '../store/rules/claim.js';
import type { Outcome } from '../transport/delivery.js';
import { Attempt, type AttemptEnding } from './attempt.js';
import type { JobFate } from './breaker.js';
import { DeliveryRun } from './delivery-run.js';
import { explain, respondTo, StillRunningError, stackOf, summarize } from './failure.js';
import type { Isolation } from './isolation.js';
import { HeldLease } from './lease.js';
import { readEdited, type ValidMessage } from './message.js';
import type { Pause } from './pauses.js';

const WAIT_FOR_OWN_ATTEMPT_MS = 1_000;

/** A valid message's way through its claim and its attempt. */
export class JobRun extends DeliveryRun<ValidMessage> {
  readonly #job = this.message.facts.key;
  #verdict: JobFate;
  #pause = this.state.pause;

  run(isolation: Isolation): Promise<Outcome> {
    if (!this.settings.tenant) return this.#runUnlessPaused(isolation, this.#job);
    const tenant = this.#tenant();
    return this.state.tenants.during(tenant, async (pause) => {
      this.#pause = pause;
      // No worker waits for one tenant, so each of its deliveries must be turned away here.
      const [reason, pauseMs] = pauseOf(pause, true);
      const { shortestGapMs } = this.message.delivery;
      if (pauseMs > 0) return this.defer(reason, pause.placeInLine(pauseMs, shortestGapMs));
      const tellBreaker = pause.breaker?.watch(this.#job);
      const outcome = await this.#runUnlessPaused(isolation, tenant);
      tellBreaker?.(this.#verdict);
      return outcome;
    });
  }

  /** The jobs that have none share one. */
  #tenant(): string {
    try {
      return String(this.settings.tenant?.(this.message.job) ?? '');
    } catch (error) {
      this.state.warn('TENANT_FAILED', `tenant threw ${summarize(error).name}. The job has none.`);
      return '';
    }
  }

  /** The consumer's breaker opens when ten different `counted` fail in a row: jobs, or else tenants. */
  async #runUnlessPaused(isolation: Isolation, counted: string): Promise<Outcome> {
    const { pause } = this.state;
    const [reason, pauseMs] = pauseOf(pause, this.message.delivery.deferIfPaused);
    if (pauseMs > 0) return this.defer(reason, pauseMs);
    const tellBreaker = pause.breaker?.watch(counted);
    const outcome = await this.withStore(
      async () =>
        (await isolation.run(false, () => this.#claimBesideOthers())) ??
        isolation.run(true, () => this.#claimAlone()),
    );
    tellBreaker?.(this.#verdict);
    return outcome;
  }

  /** Undefined for a job that must run alone. It is not claimed yet, so waiting costs it nothing. */
  async #claimBesideOthers(): Promise<Outcome | undefined> {
    if (this.message.asSpelled) await this.#adoptSpelledKey();
    const first = await this.#claim(false);
    const { claim } = first;
    if (claim.found !== 'running' || claim.dueInMs > 0 || !this.#mayTakeOver()) {
      return await this.#carryOut(first);
    }
    return this.#isSuspect(claim) ? undefined : this.#carryOut(await this.#claim(true));
  }

  /** A job that is on record under its key as it was spelled stays that job, with its steps. */
  async #adoptSpelledKey(): Promise<void> {
    const { facts, letter, letters } = this.message.asSpelled as ValidMessage;
    if (!(await this.writes.tryOnce(() => this.settings.records.exists(facts.key)))) return;
    // The report holds the same facts.
    Object.assign(this.message.facts, facts);
    Object.assign(this.message, { letter, letters });
  }

  async #claimAlone(): Promise<Outcome> {
    return this.#carryOut(await this.#claim(this.#mayTakeOver()));
  }

  #mayTakeOver(): boolean {
    return !this.state.running.has(this.#job) && !this.state.link.hasJustRecovered;
  }

  /** Its lease has expired for the second time, or a neighbour could cost it its last attempt. */
  #isSuspect({ attempts, takeovers }: Unavailable): boolean {
    const attemptsLeft = this.settings.retry.maxAttempts - attempts;
    return attemptsLeft === 1 || (attemptsLeft > 1 && takeovers > 0);
  }

  async #claim(takesOver: boolean) {
    const { records, clock, contract, leaseMs, ignoresConflicts } = this.settings;
    const { facts, contentHash, comparableHash, spelledComparableHash, letter, letters } =
      this.message;
    const { control } = this.message.delivery;
    const lease = { key: facts.key, token: clock.uuid(), leaseMs, memory: undefined };
    const command: ClaimCommand = {
      type: 'claim',
      message: facts,
      lease,
      contract: asStoredName(contract.name),
      formerNames: contract.formerNames,
      jobType: letter.jobType && asStoredName(letter.jobType),
      spelledComparableHash,
      contentHash,
      comparableHash,
      origin: control && sha256(control.identity),
      ignoresConflicts,
      takesOver,
      letters,
    };
    const sentAt = clock.monotonic();
    try {
      return { lease, sentAt, claim: await this.writes.tryOnce(() => records.claim(command)) };
    } catch (error) {
      // The claim may have been committed although its reply was lost.
      this.#giveBack(lease, error);
      throw error;
    }
  }

  #carryOut({ lease, sentAt, claim }: { lease: Lease; sentAt: number; claim: Claim }) {
    this.claimedWith = lease;
    if (claim.found !== 'claimed') return this.#turnAway(claim);
    const { attempt, reason } = claim;
    this.report({ event: 'claimed', attempt, reason });
    if (attempt > this.settings.retry.maxAttempts) {
      // The job may be what kills its workers.
      const errorMessage = 'The last attempt ended without a word from its worker.';
      return this.deadLetter({ lease, reason: 'RETRIES_EXHAUSTED', errorMessage });
    }
    if (!this.state.running.has(this.#job)) return this.#attempt(lease, sentAt, claim);
    return this.#fail(lease, claim, new StillRunningError(), false);
  }

  /** For a delivery that found its job in other hands, or ended. */
  #turnAway(claim: Exclude<Claim, Claimed>): Promise<Outcome> {
    switch (claim.found) {
      case 'conflict':
        return this.deadLetter({ reason: 'KEY_CONFLICT', hint: hintOn(claim) });
      case 'completed':
        return this.answer({ status: 'duplicate', result: fromStored(claim.result) });
      case 'erased':
        return this.answer({ status: 'duplicate', result: undefined }, { reason: 'ERASED' });
      case 'dead-lettered': {
        const { reason, deadLetterId } = claim;
        return this.answer({ status: 'dead-lettered', reason, deadLetterId });
      }
      default: {
        const isDue = claim.dueInMs <= 0;
        const reason = claim.found === 'waiting' && !isDue ? 'NOT_DUE' : 'IN_PROGRESS';
        const waitMs = isDue ? this.settings.leaseMs : claim.dueInMs;
        // Its handler has put this very message back, and is about to let the job go.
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
    const scope = { settings, held, writes, control, isAnonymous, toStored, completion };
    const running: Attempt = new Attempt(scope);
    this.state.running.add(this.#job);
    try {
      if (claim.deferredFor === 'SERIALIZATION_FAILURE') {
        const isHeld = await writes.send(() => held.holdFor(settings.timeoutMs));
        if (!isHeld) return await this.leaseLost(lease, attempt);
      }
      const ending = await running.run(job, { attempt, version: facts.version, delivery });
      if (!ending.failed)
        return await this.#complete(ending.committed ?? completion(ending.value), ending);
      const ageMs = claim.ageMs + settings.clock.monotonic() - claimedAt;
      return await this.#fail(lease, { ...claim, ageMs }, ending.error, running.hasTransacted);
    } finally {
      held.release();
      this.#leave(running);
    }
  }

  #leave({ handlerEnded }: Attempt): void {
    const forget = () => void this.state.running.delete(this.#job);
    if (!handlerEnded) forget();
    else {
      const ended = handlerEnded.then(forget);
      this.message.delivery.onLeftRunning?.(ended);
    }
  }

  async #complete(
    command: CompleteCommand,
    ending: AttemptEnding & { failed: false },
  ): Promise<Outcome> {
    this.#verdict = 'completed';
    const write = () => this.settings.records.complete(command);
    const isHeld = ending.committed || (await this.writes.send(write));
    if (!isHeld) return this.leaseLost(command.lease, command.attempt);
    this.report(auditEntryOf(command));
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
      if (reason === 'RETRIES_EXHAUSTED' || reason === 'OUTCOME_UNKNOWN') this.#verdict = 'failed';
      this.#pause.rateLimit(pauseMs);
      const words = { errorMessage: explain(error), stack: stackOf(thrown) };
      const contentHashes = this.#adoptEdits();
      return this.deadLetter({ lease, attempt, reason, contentHashes, ...words }, { thrown });
    }
    const { action, delayMs } = response;
    if (action === 'store-down') {
      this.state.link.markDown(thrown);
      this.#giveBack(lease, thrown);
      return this.defer('STORE_UNAVAILABLE', delayMs, { thrown });
    }
    if (action === 'retry') this.#verdict = 'failed';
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

  /** A redrive then resumes from what the handler has written into its message. Returns its hashes. */
  #adoptEdits(): string[] | undefined {
    const edited = readEdited(this.message, this.settings);
    if (!edited) return undefined;
    const { letter, letters, contentHash, comparableHash } = edited;
    Object.assign(this.message, { letter, letters });
    return contentHashesOf(contentHash, comparableHash);
  }

  /** Refunds the attempt once the store is back. The broker has done the waiting by then. */
  #giveBack(lease: Lease, thrown: unknown): void {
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

  /** A value that cannot be stored is stored as none: the work is done all the same. */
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

function pauseOf({ rateLimitedMs, breaker }: Pause, heedsBreaker = false) {
  if (rateLimitedMs > 0) return ['RATE_LIMITED', rateLimitedMs] as const;
  return ['PAUSED', (heedsBreaker && breaker?.remainingMs) || 0] as const;
}

function hintOn({ otherContract, isOtherType }: Claim & { found: 'conflict' }): string | undefined {
  if (otherContract !== undefined) {
    const renamed = `If this contract was renamed, give it formerNames: ['${otherContract}'] and redrive: the job keeps its steps.`;
    const other = 'Only if they are different kinds of job, give each a consumer name of its own.';
    return `A job of the contract '${otherContract}' has this key. ${renamed} ${other}`;
  }
  if (!isOtherType) return undefined;
  return 'A job of another type has this key. If they are different jobs, give each type a consumer of its own.';
}
