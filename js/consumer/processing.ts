import { randomUUID } from 'node:crypto';
import { backoffMs } from '../backoff.js';
import { is, LeaseLostError, OutcomeUnknownError } from '../errors.js';
import type { DeferralReason, Outcome } from '../transport/delivery.js';
import { Attempt, type Ending } from './attempt.js';
import { type AuditRecord, explain, summarize } from './audit.js';
import { respondTo } from './failure.js';
import type { Message, RefusedMessage, ValidMessage } from './message.js';
import type { Settings } from './options.js';
import type { Pause } from './pause.js';
import type { Claim, Completion, Evidence, Filed, Lease } from './records.js';
import { keepRenewed } from './renewal.js';
import type { Report } from './report.js';
import { fromStored, type StoredResult, toStored } from './results.js';
import { type StoreLink, WriteQueue } from './store-link.js';
import type { Warn } from './warnings.js';

/** What one consumer's deliveries share. */
export interface Shared {
  readonly settings: Settings;
  readonly link: StoreLink;
  readonly pause: Pause;
  readonly warn: Warn;
  /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
  readonly running: Set<string>;
}

type Claimed = Extract<Claim, { found: 'claimed' }>;

/** One delivery's way from a read message to an outcome. */
export class Processing {
  readonly #shared: Shared;
  readonly #settings: Settings;
  readonly #report: Report;
  readonly #writes: WriteQueue;

  constructor(shared: Shared, report: Report) {
    this.#shared = shared;
    this.#settings = shared.settings;
    this.#report = report;
    this.#writes = new WriteQueue(shared.link);
  }

  async run(message: Message): Promise<Outcome> {
    const { link, pause } = this.#shared;
    try {
      if (!link.isUp) await link.probe();
      if (message.refusal) return await this.#refuse(message);
      const pausedMs = pause.remainingMs;
      if (pausedMs > 0) return this.#defer(this.#deferral('RATE_LIMITED', pausedMs));
      return await this.#claim(message);
    } catch (error) {
      return this.#defer(this.#storeDown(error));
    }
  }

  #refuse(message: RefusedMessage): Promise<Outcome> {
    const { reason, error, issues, hint } = message.refusal;
    const paths = issues?.map((issue) => issue.path);
    const audit = this.#report.draft('dead-lettered', { reason, paths, error: summarize(error) });
    return this.#setAside({ ...evidence(message, error), issues, hint }, audit);
  }

  async #setAside(proof: Evidence, audit: AuditRecord): Promise<Outcome> {
    const filed = await this.#writes.tryOnce(() => this.#settings.records.setAside(proof, audit));
    return this.#deadLettered(filed, audit);
  }

  async #claim(message: ValidMessage): Promise<Outcome> {
    const { records, leaseMs, ignoresConflicts } = this.#settings;
    const { link, running } = this.#shared;
    const { key, contentHash, subjectHash } = message;
    const lease = { key, token: randomUUID(), leaseMs };
    const audit = this.#report.draft('claimed');
    const job = audit.jobKey as string;
    const mayTakeOver = !running.has(job) && !link.hasJustRecovered;
    const request = { contentHash, subjectHash, ignoresConflicts, mayTakeOver };
    const claim = await this.#writes
      .tryOnce(() => records.claim(lease, request, audit))
      .catch((error) => this.#abandon(lease, error));
    if (claim.found !== 'claimed') return this.#answer(message, claim);
    this.#report.publish({ ...audit, attempt: claim.attempt, reason: claim.reason });
    running.add(job);
    try {
      return await this.#attempt(message, lease, claim);
    } finally {
      running.delete(job);
    }
  }

  /** For a delivery that found its job in other hands, or ended. */
  async #answer(message: ValidMessage, claim: Exclude<Claim, Claimed>): Promise<Outcome> {
    switch (claim.found) {
      case 'conflict': {
        const audit = this.#report.draft('dead-lettered', { reason: 'KEY_CONFLICT' });
        return this.#setAside(evidence(message), audit);
      }
      case 'completed':
      case 'erased': {
        const reason = claim.found === 'erased' ? 'ERASED' : undefined;
        this.#report.publish(await this.#note(this.#report.draft('duplicate', { reason })));
        return { status: 'duplicate', result: fromStored(claim.result) };
      }
      case 'dead-lettered': {
        const { reason, deadLetterId } = claim;
        const audit = await this.#note(
          this.#report.draft('dead-lettered', { reason, deadLetterId }),
        );
        return this.#deadLettered({ id: deadLetterId, isNew: false }, audit);
      }
      default: {
        const isDue = claim.dueInMs <= 0;
        const reason = claim.found === 'waiting' && !isDue ? 'NOT_DUE' : 'IN_PROGRESS';
        const delayMs = isDue ? this.#settings.leaseMs : claim.dueInMs;
        return this.#defer(await this.#note(this.#deferral(reason, delayMs)));
      }
    }
  }

  async #attempt(message: ValidMessage, lease: Lease, claim: Claimed): Promise<Outcome> {
    const { records, retry } = this.#settings;
    const { attempt } = claim;
    if (attempt > retry.maxAttempts) {
      // Its last attempt never reported back: the job may be what kills its workers.
      const audit = this.#report.draft('dead-lettered', { reason: 'RETRIES_EXHAUSTED' });
      const why = 'The last attempt ended without a word from its worker.';
      return this.#giveUp(lease, evidence(message, why), audit);
    }
    const claimedAt = performance.now();
    const running = new Attempt({
      settings: this.#settings,
      lease,
      writes: this.#writes,
      toStored: (value) => this.#toStored(value).stored,
      completion: (value) => this.#completion(value, attempt),
    });
    const stopRenewing = keepRenewed(records, lease, () => running.interrupt(new LeaseLostError()));
    try {
      const ending = await running.run(message.job, attempt, message.version);
      if (!ending.failed) return await this.#complete(lease, attempt, ending);
      const ageMs = claim.ageMs + performance.now() - claimedAt;
      return await this.#fail(message, lease, { attempt, ageMs }, ending.error);
    } finally {
      stopRenewing();
    }
  }

  async #complete(lease: Lease, attempt: number, ending: Ending & { failed: false }) {
    const completion = ending.committed ?? this.#completion(ending.value, attempt);
    const write = () => this.#settings.records.complete(lease, completion);
    if (!ending.committed && !(await this.#writes.send(write)))
      return this.#leaseLost(lease, attempt);
    this.#report.publish(completion.audit);
    return { status: 'completed', result: ending.value } as const;
  }

  async #fail(
    message: ValidMessage,
    lease: Lease,
    { attempt, ageMs }: Pick<Claimed, 'attempt' | 'ageMs'>,
    thrown: unknown,
  ): Promise<Outcome> {
    const { records, retry } = this.#settings;
    const response = respondTo(thrown, attempt, ageMs, retry);
    const error = summarize(is(thrown, OutcomeUnknownError) ? (thrown.cause ?? thrown) : thrown);
    switch (response.action) {
      case 'store-down':
        this.#shared.link.markDown(thrown);
        return this.#abandon(lease, thrown);
      case 'lease-lost':
        return this.#leaseLost(lease, attempt);
      case 'dead-letter': {
        const { reason, pauseMs = 0 } = response;
        this.#shared.pause.extend(pauseMs);
        const audit = this.#report.draft('dead-lettered', { attempt, reason, error });
        return this.#giveUp(lease, evidence(message, thrown), audit);
      }
      default: {
        const { delayMs } = response;
        const isRetry = response.action === 'retry';
        if (!isRetry) this.#shared.pause.extend(delayMs);
        const audit = isRetry
          ? this.#report.draft('retry', { attempt, delayMs, error })
          : { ...this.#deferral('RATE_LIMITED', delayMs), attempt, error };
        const isHeld = await this.#writes.send(() => records.release(lease, audit));
        if (!isHeld) return this.#leaseLost(lease, attempt);
        this.#report.publish(audit);
        return isRetry
          ? { status: 'retry', delayMs }
          : { status: 'deferred', reason: 'RATE_LIMITED', delayMs };
      }
    }
  }

  async #giveUp(lease: Lease, proof: Evidence, audit: AuditRecord): Promise<Outcome> {
    const filed = await this.#writes.send(() => this.#settings.records.giveUp(lease, proof, audit));
    return filed ? this.#deadLettered(filed, audit) : this.#leaseLost(lease, audit.attempt);
  }

  /** Gives the attempt back once the store returns, in case the claim was committed. */
  #abandon(lease: Lease, error: unknown): never {
    const audit = { ...this.#storeDown(error), delayMs: 0 };
    this.#writes.sendInBackground(() => this.#settings.records.release(lease, audit));
    throw error;
  }

  async #leaseLost({ key, leaseMs }: Lease, attempt: number | undefined): Promise<Outcome> {
    const hasEnded = await this.#writes.tryOnce(() => this.#settings.records.hasEnded(key));
    const audit = { ...this.#deferral('LEASE_LOST', hasEnded ? 0 : leaseMs), attempt };
    return this.#defer(await this.#note(audit));
  }

  /** The outcome is already true, and stands even if this line of the trail cannot be stored. */
  async #note<Audit extends AuditRecord>(audit: Audit): Promise<Audit> {
    await this.#writes.tryOnce(() => this.#settings.records.note(audit)).catch(() => {});
    return audit;
  }

  #completion(value: unknown, attempt: number): Completion {
    const { stored, error } = this.#toStored(value);
    const reason = error && 'RESULT_NOT_STORED';
    return { result: stored, audit: this.#report.draft('completed', { attempt, reason, error }) };
  }

  #toStored(value: unknown): { stored: StoredResult; error?: AuditRecord['error'] } {
    const { stored, problem } = toStored(value);
    if (stored !== null || value === undefined) return { stored };
    const text =
      'a handler or step returned a value that is not JSON. It is recorded as undefined.';
    this.#shared.warn('RESULT_NOT_STORED', text);
    return { stored, error: summarize(problem) };
  }

  #storeDown(error: unknown) {
    const delayMs = backoffMs(1, this.#settings.retry);
    return { ...this.#deferral('STORE_UNAVAILABLE', delayMs), error: summarize(error) };
  }

  #deferral(reason: DeferralReason, delayMs: number) {
    return { ...this.#report.draft('deferred'), reason, delayMs };
  }

  #defer(audit: AuditRecord & { reason: DeferralReason; delayMs: number }): Outcome {
    this.#report.publish(audit);
    return { status: 'deferred', reason: audit.reason, delayMs: audit.delayMs };
  }

  #deadLettered({ id, isNew }: Filed, audit: AuditRecord): Outcome {
    this.#report.publish({ ...audit, deadLetterId: id }, isNew);
    return { status: 'dead-lettered', reason: audit.reason as string, deadLetterId: id };
  }
}

function evidence({ body, subjectHash }: Message, error?: unknown): Evidence {
  return { body, subjectHash, errorMessage: error === undefined ? undefined : explain(error) };
}
