// A consumer's commands, carried out on any store.
import type { Clock } from '../clock.js';
import { LeaseLostError } from '../errors.js';
import type { StoreAdapter, Transactions } from './adapter.js';
import type { CompleteCommand, DeadLetterCommand, Lease } from './commands.js';
import { type JobMemory, Ledger } from './ledger.js';
import type { JobRecords } from './records.js';
import { type Known, NOTHING_KNOWN, predatesErasure, signsOfErasure } from './rules/decision.js';
import { isUnfinished } from './stored.js';

const LIKELY_NEW: Known = { wanted: {}, isLikelyNew: true };
/** After this many claims in a row find an existing job, the next claim reads before it writes. */
const EXISTING_JOBS_BEFORE_READING = 2;

const memoryOf = (lease: Lease | undefined) => lease?.memory as JobMemory | undefined;

export function jobRecords(adapter: StoreAdapter, clock: Clock): JobRecords {
  const ledger = new Ledger(adapter, clock, { most: adapter.mostInABatch, isShared: true });
  /**
   * Retries and duplicates come in runs. Trying to insert each of them would waste a round trip.
   */
  let existingJobsInARow = 0;

  return {
    probe: () => adapter.probe(),
    async claim(command) {
      const memory = {
        known: existingJobsInARow < EXISTING_JOBS_BEFORE_READING ? LIKELY_NEW : NOTHING_KNOWN,
      };
      const claim = await ledger.run(command, memory);
      command.lease.memory = memory;
      const isNew = claim.found === 'claimed' && claim.attempt === 1 && !claim.deferredFor;
      existingJobsInARow = isNew ? 0 : existingJobsInARow + 1;
      return claim;
    },
    renew: (lease) => ledger.run({ type: 'renew', lease }, memoryOf(lease)),
    complete: (command) => ledger.run(command, memoryOf(command.lease)),
    retry: (command) => ledger.run(command, memoryOf(command.lease)),
    defer: (command) => ledger.run(command, memoryOf(command.lease)),
    note: (command, claimedWith) => ledger.run(command, memoryOf(claimedWith)),
    deadLetter: (command) => deadLetter(ledger, command),
    exists: async (key) => (await ledger.read({ key })).job !== undefined,
    async hasEnded(key) {
      const { job } = await ledger.read({ key });
      return job !== undefined && !isUnfinished(job);
    },
    beginStep: (lease, call, retryWithinMs) =>
      ledger.run({ type: 'beginStep', lease, call, retryWithinMs }, memoryOf(lease)),
    finishStep: (lease, call, result) =>
      ledger.run({ type: 'finishStep', key: lease.key, call, result }, memoryOf(lease)),
    cancelStep: (lease, call) =>
      ledger.run({ type: 'cancelStep', key: lease.key, call }, memoryOf(lease)),
    ...(adapter.transactions && {
      ...inTransactions(adapter.transactions, clock),
      findCommit: (lease) => ledger.run({ type: 'findCommit', lease }, memoryOf(lease)),
    }),
  };
}

/**
 * An erasure writes its tombstone and then looks for dead letters. This function stores its letter
 * and then looks for a tombstone. If the two run at once, at least one of them sees the other.
 */
async function deadLetter(ledger: Ledger, command: DeadLetterCommand) {
  const { message, lease, letters } = command;
  const stored = await ledger.run(command);
  const { tombstones } = signsOfErasure(message, letters);
  if (!stored?.isNew || lease || !tombstones) return stored;
  if (!predatesErasure(await ledger.read({ tombstones }), message)) return stored;
  await ledger.run({ type: 'eraseLetter', id: stored.id, actor: undefined });
  return { ...stored, isNew: false };
}

/**
 * A rollback leaves the lease's memory of the job out of date. That is safe, because the next write
 * is refused for its revision, and the job is then read again.
 */
function inTransactions(
  transactions: Transactions,
  clock: Clock,
): Pick<JobRecords, 'transact' | 'completeIn'> {
  return {
    transact({ lease, signal, timeoutMs, work }) {
      const limits = { signal, timeoutMs, leaseMs: lease.leaseMs };
      return transactions.run(async (lend, records) => {
        const [ledger, memory] = [new Ledger(records, clock), memoryOf(lease)];
        // No connection is left for renewals, so lock the job with a write to keep other processes
        // away.
        if (transactions.blocksRenewals && !(await ledger.run({ type: 'renew', lease }, memory))) {
          throw new LeaseLostError();
        }
        await completeInTransaction(ledger, await lend(work));
      }, limits);
    },
    async completeIn(transaction, command) {
      const records = await transactions.join(transaction, command.lease.leaseMs);
      await completeInTransaction(new Ledger(records, clock), command);
    },
  };
}

async function completeInTransaction(ledger: Ledger, command: CompleteCommand): Promise<void> {
  const isHeld = await ledger.run({ ...command, isInTransaction: true }, memoryOf(command.lease));
  if (!isHeld) throw new LeaseLostError();
}
