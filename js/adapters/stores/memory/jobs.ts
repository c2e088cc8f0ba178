import { asLabel } from '../../../store/audit.js';
import type {
  ClaimCommand,
  CompleteCommand,
  DeadLetterCommand,
  DeferCommand,
  Lease,
  LetterAddresses,
  NoteCommand,
  RetryCommand,
} from '../../../store/commands.js';
import type {
  Claim,
  DeadLettered,
  JobRecords,
  StepCall,
  StepDecision,
} from '../../../store/records.js';
import type { StoredResult } from '../../../store/results.js';
import { hex, type Job, type Letter, type Tables } from './tables.js';

/** No method awaits anything, so each is atomic. */
export class MemoryJobs implements JobRecords {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  async probe(): Promise<void> {}

  async claim(command: ClaimCommand): Promise<Claim> {
    const tables = this.#tables;
    const { message, lease } = command;
    const known = tables.jobs.get(hex(lease.key));
    if (!known && this.#hasErasedLetter(command.letters)) return { found: 'erased', result: null };
    const job = known ?? tables.addJob(hex(lease.key), message.consumer, 'waiting');
    const now = tables.now();
    const refusal = known && refuseClaim(job, command, now);
    if (refusal) return refusal;

    if (!known) job.identifiers = { ...message.identifiers };
    if (job.state === 'dead-lettered') job.openedAt = now;
    const reason = job.state === 'running' ? 'LEASE_EXPIRED' : undefined;
    if (reason) job.takeovers++;
    Object.assign(job, {
      state: 'running',
      token: lease.token,
      attempts: job.attempts + 1,
      contract: command.contract,
      dueAt: now + lease.leaseMs,
      updatedAt: now,
      deadLetterId: undefined,
      version: message.version,
      contentHashes: contentHashesOf(command),
      subjects: [...new Set([...job.subjects, ...message.subjectHashes.map(hex)])],
      reason,
    } satisfies Partial<Job>);
    const { attempts: attempt, deferrals } = job;
    tables.audit(command, { attempt, reason });
    return { found: 'claimed', attempt, deferrals, ageMs: now - job.openedAt, reason };
  }

  async renew(lease: Lease): Promise<boolean> {
    const job = this.#own(lease);
    if (job?.state === 'running') {
      job.updatedAt = this.#tables.now();
      job.dueAt = job.updatedAt + lease.leaseMs;
    }
    return job !== undefined;
  }

  async complete(command: CompleteCommand): Promise<boolean> {
    const reason = command.error && 'RESULT_NOT_STORED';
    return this.#settle(command, 0, { state: 'completed', result: command.result, reason });
  }

  async retry(command: RetryCommand): Promise<boolean> {
    return this.#settle(command, command.delayMs, { state: 'waiting', reason: undefined });
  }

  async defer(command: DeferCommand): Promise<boolean> {
    return this.#settle(command, command.delayMs, { state: 'waiting', reason: command.reason });
  }

  async deadLetter(command: DeadLetterCommand): Promise<DeadLettered | undefined> {
    if (!command.lease) return this.#deadLetterMessage(command);
    const job = this.#own(command.lease);
    if (job?.state === 'dead-lettered') return { id: job.deadLetterId as string, isNew: true };
    if (job?.state !== 'running') return undefined;
    const letter = this.#upsertLetter(command);
    // A job that ran and failed again is news, whatever an operator did with its earlier letter.
    Object.assign(letter, { state: 'open', jobKey: job.key, personal: personalOf(command) });
    const now = this.#tables.now();
    const { id: deadLetterId, reason } = letter;
    Object.assign(job, {
      state: 'dead-lettered',
      reason,
      deadLetterId,
      dueAt: now,
      updatedAt: now,
    });
    if (command.attempt === undefined) job.attempts--;
    this.#tables.audit(command, { deadLetterId });
    return { id: deadLetterId, isNew: true };
  }

  async note(command: NoteCommand): Promise<void> {
    const { message } = command;
    const job = message.key && this.#tables.jobs.get(hex(message.key));
    if (!job) return;
    // A broker's message id may be made from the subject's, so it is kept only where erasure looks.
    const isErasable = message.subjectHashes.every((hash) => job.subjects.includes(hex(hash)));
    this.#tables.audit(command, {
      deadLetterId: job.state === 'dead-lettered' ? job.deadLetterId : undefined,
      ...((job.state === 'erased' || !isErasable) && { messageId: undefined }),
    });
  }

  async hasEnded(key: Buffer): Promise<boolean> {
    const job = this.#tables.jobs.get(hex(key));
    return job !== undefined && !isUnfinished(job);
  }

  async beginStep(lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision> {
    const job = this.#own(lease);
    if (job?.state !== 'running') return { found: 'lease-lost' };
    const now = this.#tables.now();
    const step = job.steps.get(call.step) ?? { openCalls: new Set(), startedAt: now, result: null };
    job.steps.set(call.step, step);
    if (step.finishedAt !== undefined) return { found: 'done', result: step.result };
    if (step.openCalls.size === 0) step.startedAt = now;
    if (step.openCalls.size === 0 || now < step.startedAt + retryWithinMs) {
      step.openCalls.add(call.id);
    }
    return { found: step.openCalls.has(call.id) ? 'go' : 'uncertain' };
  }

  async finishStep(key: Buffer, call: StepCall, result: StoredResult): Promise<void> {
    const step = this.#tables.jobs.get(hex(key))?.steps.get(call.step);
    if (!step || step.finishedAt !== undefined) return;
    step.openCalls.clear();
    Object.assign(step, { finishedAt: this.#tables.now(), result });
  }

  async cancelStep(key: Buffer, call: StepCall): Promise<void> {
    this.#tables.jobs.get(hex(key))?.steps.get(call.step)?.openCalls.delete(call.id);
  }

  #own({ key, token }: Lease): Job | undefined {
    const job = this.#tables.jobs.get(hex(key));
    return job?.token === token ? job : undefined;
  }

  #settle(
    command: CompleteCommand | RetryCommand | DeferCommand,
    delayMs: number,
    change: Partial<Job>,
  ): boolean {
    const job = this.#own(command.lease);
    if (job?.state !== 'running') return job?.state === change.state;
    const now = this.#tables.now();
    Object.assign(job, change, { updatedAt: now, dueAt: now + delayMs });
    if (command.type === 'defer') {
      job.attempts--;
      job.deferrals++;
    }
    this.#tables.audit(command);
    return true;
  }

  /** The same message reopens a letter that was redriven. A discarded or erased one stays so. */
  #deadLetterMessage(command: DeadLetterCommand): DeadLettered {
    const { key } = command.message;
    const isErased =
      (key && this.#tables.jobs.get(hex(key))?.state === 'erased') ||
      this.#hasErasedLetter(command.letters);
    const letter = this.#upsertLetter(command);
    const isFirst = letter.deliveries === 1;
    if (isFirst && isErased) Object.assign(letter, { state: 'erased', personal: {} });
    const isNew = (isFirst && !isErased) || letter.state === 'redriven';
    if (isNew) letter.state = 'open';
    const { personal } = letter;
    if (personal.body && !personal.correctedBody) personal.resend = personalOf(command).resend;
    this.#tables.audit(command, {
      deadLetterId: letter.id,
      ...(letter.state === 'erased' && { messageId: undefined }),
    });
    return { id: letter.id, isNew };
  }

  #upsertLetter(command: DeadLetterCommand): Letter {
    const tables = this.#tables;
    const { message, reason, error } = command;
    const { consumer, key, version, bytes } = message;
    const hash = hex(command.letters.hashes[0]);
    const { issues = [], hint } = command.letter;
    const seen = { lastSeenAt: tables.now(), diagnosis: { error, issues, hint } };
    const sameHash = tables.lettersByHash.get(hash) ?? [];
    const known = sameHash.find((other) => other.consumer === consumer && other.reason === reason);
    if (known) return Object.assign(known, seen, { deliveries: known.deliveries + 1 });
    const letter: Letter = {
      id: String(++tables.lastLetterId),
      consumer,
      hash,
      reason,
      jobKey: key && hex(key),
      version,
      bytes,
      state: 'open',
      deliveries: 1,
      createdAt: seen.lastSeenAt,
      personal: personalOf(command),
      ...seen,
    };
    tables.letters.set(letter.id, letter);
    tables.lettersByHash.set(hash, [...sameHash, letter]);
    return letter;
  }

  #hasErasedLetter({ consumers, hashes }: LetterAddresses): boolean {
    return hashes
      .flatMap((hash) => this.#tables.lettersByHash.get(hex(hash)) ?? [])
      .some((letter) => letter.state === 'erased' && consumers.includes(letter.consumer));
  }
}

export function isUnfinished({ state }: Job): boolean {
  return state === 'running' || state === 'waiting';
}

/** Why a known job cannot be claimed now, if it cannot. */
function refuseClaim(job: Job, command: ClaimCommand, now: number): Claim | undefined {
  const { state, attempts, takeovers, reason = '', deadLetterId } = job;
  if (state === 'erased') return { found: state, result: null };
  const hasSameContent = contentHashesOf(command).some((hash) => job.contentHashes.includes(hash));
  const otherContract = job.contract === command.contract ? undefined : job.contract;
  // With no steps that it could take for its own, it may be a contract that has just been renamed.
  const mayBeRenamed = isUnfinished(job) && hasSameContent && job.steps.size === 0;
  const isOtherContracts = otherContract !== undefined && !mayBeRenamed;
  const isComparable = !command.ignoresConflicts && job.version === command.message.version;
  if (isOtherContracts || (isComparable && !hasSameContent)) {
    return { found: 'conflict', otherContract };
  }
  if (state === 'completed') return { found: state, result: job.result };
  if (state === 'dead-lettered') {
    return deadLetterId === undefined ? undefined : { found: state, reason, deadLetterId };
  }
  const dueInMs = Math.ceil(job.dueAt - now);
  const isFree = dueInMs <= 0 && (state === 'waiting' || command.takesOver);
  return isFree ? undefined : { found: state, dueInMs, attempts, takeovers };
}

function contentHashesOf({ contentHash, comparableHash }: ClaimCommand): string[] {
  return [hex(contentHash), hex(comparableHash)];
}

function personalOf({ message, letter }: DeadLetterCommand): Letter['personal'] {
  return {
    subjects: message.subjectHashes.map(hex),
    identifiers: { ...message.identifiers },
    messageId: asLabel(message.messageId),
    type: letter.jobType,
    resend: JSON.parse(JSON.stringify(letter.resend)),
    errorMessage: letter.errorMessage,
    stack: letter.stack,
    body: Buffer.from(letter.body),
  };
}
