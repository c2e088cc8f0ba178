import { backoffMs } from '../backoff.js';
import { extended } from '../extended.js';
import { sha256 } from '../sha256.js';
import { auditEntryOf } from '../store/audit.js';
import type { DeadLetterCommand, Lease, NoteCommand } from '../store/commands.js';
import { kindOf } from '../store/rules/kind.js';
import type { DeferralReason, Outcome } from '../transport/delivery.js';
import { explain, summarize } from './failure.js';
import type { ReadMessage, RefusedMessage } from './message.js';
import type { ConsumerSettings } from './options.js';
import type { DeliveryReport } from './report.js';
import type { ConsumerState } from './state.js';
import { WriteQueue } from './store-link.js';

type DeadLetterCause = Pick<
  DeadLetterCommand,
  'lease' | 'attempt' | 'reason' | 'contentHashes' | 'refused'
> &
  Pick<DeadLetterCommand['letter'], 'issues' | 'hint' | 'errorMessage' | 'stack'>;

const NO_DETAILS = { reason: undefined, delayMs: undefined, deadLetterId: undefined };

/**
 * Records the outcomes that any delivery can have, valid or not, such as a dead letter or a
 * deferral.
 */
export class DeliveryRun<Read extends ReadMessage> {
  protected readonly state: ConsumerState;
  protected readonly settings: ConsumerSettings;
  protected readonly message: Read;
  protected readonly report: DeliveryReport;
  protected readonly writes: WriteQueue;
  protected claimedWith: Lease | undefined;

  constructor(state: ConsumerState, message: Read, report: DeliveryReport) {
    this.state = state;
    this.settings = state.settings;
    this.message = message;
    this.report = report;
    this.writes = new WriteQueue(state.link, state.settings.clock, message.delivery.signal);
  }

  async refuse(this: DeliveryRun<RefusedMessage>): Promise<Outcome> {
    const { error, deferMs, reason, issues, hint } = this.message.refusal;
    if (deferMs !== undefined) return this.defer('OFFLOAD_UNAVAILABLE', deferMs, { thrown: error });
    const { contentHash, letter } = this.message;
    const kind = kindOf(this.settings.contract, letter.jobType);
    const refused = { ...kind, contentHash, origin: this.origin };
    const cause = { reason, issues, hint, refused, errorMessage: explain(error) };
    return this.withStore(() => this.deadLetter(cause, { thrown: error }));
  }

  /** Identifies the broker's message, if its handler may edit or postpone it. */
  protected get origin(): string | undefined {
    const { control } = this.message.delivery;
    return control && sha256(control.identity);
  }

  protected async withStore(work: () => Promise<Outcome>): Promise<Outcome> {
    const { link } = this.state;
    try {
      if (!link.isUp) await link.probe();
      const outcome = await work();
      if (!('reason' in outcome && outcome.reason === 'STORE_UNAVAILABLE')) link.markServed();
      return outcome;
    } catch (error) {
      const { retry, clock } = this.settings;
      return this.defer('STORE_UNAVAILABLE', backoffMs(1, retry, clock.random), { thrown: error });
    }
  }

  protected defer(reason: DeferralReason, delayMs: number, failure?: { thrown: unknown }): Outcome {
    const error = failure && summarize(failure.thrown);
    this.report({ event: 'deferred', reason, delayMs, error, ...failure });
    return { status: 'deferred', reason, delayMs };
  }

  protected async deadLetter(
    { lease, attempt, reason, contentHashes, refused, ...diagnosis }: DeadLetterCause,
    failure?: { thrown: unknown },
  ): Promise<Outcome> {
    const { facts, letter, letters } = this.message;
    const command: DeadLetterCommand = {
      type: 'deadLetter',
      message: facts,
      lease,
      attempt,
      reason,
      error: failure && summarize(failure.thrown),
      letter: extended(letter, diagnosis),
      letters,
      contentHashes,
      refused,
    };
    const write = () => this.settings.records.deadLetter(command);
    const stored = await (lease ? this.writes.send(write) : this.writes.tryOnce(write));
    if (!stored) {
      return lease
        ? this.leaseLost(lease, attempt, failure)
        : this.defer('IN_PROGRESS', this.settings.leaseMs);
    }
    const { id: deadLetterId, isNew: isNewDeadLetter } = stored;
    this.report(Object.assign(auditEntryOf(command), { deadLetterId, isNewDeadLetter }, failure));
    return { status: 'dead-lettered', reason, deadLetterId };
  }

  protected async leaseLost(
    { key, leaseMs }: Lease,
    attempt: number | undefined,
    failure?: { thrown: unknown },
  ): Promise<Outcome> {
    const hasEnded = await this.writes.tryOnce(() => this.settings.records.hasEnded(key));
    const delayMs = hasEnded ? 0 : leaseMs;
    return this.answer({ status: 'deferred', reason: 'LEASE_LOST', delayMs }, { attempt }, failure);
  }

  /**
   * Records and returns an outcome that needs no change to the job. A deferral is returned even if
   * its audit record cannot be stored. Any other outcome removes the message from its queue, so it
   * is returned only once the audit record has committed, which proves that the outcome is durable.
   */
  protected async answer(
    outcome: Extract<Outcome, { status: NoteCommand['status'] }>,
    details?: Pick<NoteCommand, 'attempt' | 'reason'>,
    failure?: { thrown: unknown },
  ): Promise<Outcome> {
    const { status, reason, delayMs, deadLetterId } = { ...NO_DETAILS, ...outcome };
    const { facts: message } = this.message;
    const error = failure && summarize(failure.thrown);
    const command: NoteCommand = {
      type: 'note',
      message,
      status,
      reason,
      delayMs,
      error,
      ...details,
    };
    const noting = this.writes.tryOnce(() => this.settings.records.note(command, this.claimedWith));
    if (status === 'deferred') await noting.catch(() => {});
    else if (!(await noting)) return this.defer('IN_PROGRESS', 0);
    this.report({ ...auditEntryOf(command), deadLetterId, ...failure });
    return outcome;
  }
}
