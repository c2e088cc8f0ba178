// A consumer's commands, carried out on any store.
import type { Clock } from '../clock.js';
import { LeaseLostError } from '../errors.js';
import type { StoreAdapter, Transactions } from './adapter.js';
import type { DeadLetterCommand } from './commands.js';
import { Ledger, type Memory } from './ledger.js';
import type { JobRecords } from './records.js';
import {
  hex,
  type Known,
  NOTHING_KNOWN,
  predatesErasure,
  signsOfErasure,
} from './rules/decision.js';
import { isUnfinished } from './stored.js';

const LIKELY_NEW: Known = { wanted: {}, isLikelyNew: true };
/** How many claims in a row must find their jobs known before the next one looks first. */
const RUN_OF_KNOWN = 2;

export function jobRecords(adapter: StoreAdapter, clock: Clock): JobRecords {
  const ledger = new Ledger(adapter, clock, { most: adapter.mostInABatch, isShared: true });
  /** By the key's own Buffer, which the commands of one delivery share, and no others. */
  const memories = new WeakMap<Buffer, Memory>();
  const memoryOf = (key: Buffer | undefined) => key && memories.get(key);
  /** Retries and duplicates come in runs, and trying to create each would cost it a round trip. */
  let knownInARow = 0;

  return {
    probe: () => adapter.probe(),
    async claim(command) {
      const memory = { known: knownInARow < RUN_OF_KNOWN ? LIKELY_NEW : NOTHING_KNOWN };
      const claim = await ledger.run(command, memory);
      memories.set(command.lease.key, memory);
      const isNew = claim.found === 'claimed' && claim.attempt + claim.deferrals === 1;
      knownInARow = isNew ? 0 : knownInARow + 1;
      return claim;
    },
    renew: (lease) => ledger.run({ type: 'renew', lease }, memoryOf(lease.key)),
    complete: (command) => ledger.run(command, memoryOf(command.lease.key)),
    retry: (command) => ledger.run(command, memoryOf(command.lease.key)),
    defer: (command) => ledger.run(command, memoryOf(command.lease.key)),
    note: (command) => ledger.run(command, memoryOf(command.message.key)),
    deadLetter: (command) => deadLetter(ledger, command),
    exists: async (key) => (await ledger.read({ key: hex(key) })).job !== undefined,
    async hasEnded(key) {
      const { job } = await ledger.read({ key: hex(key) });
      return job !== undefined && !isUnfinished(job);
    },
    beginStep: (lease, call, retryWithinMs) =>
      ledger.run({ type: 'beginStep', lease, call, retryWithinMs }, memoryOf(lease.key)),
    finishStep: (key, call, result) =>
      ledger.run({ type: 'finishStep', key, call, result }, memoryOf(key)),
    cancelStep: (key, call) => ledger.run({ type: 'cancelStep', key, call }, memoryOf(key)),
    ...(adapter.transactions && {
      ...inTransactions(adapter.transactions, clock, memoryOf),
      findCommit: (lease) => ledger.run({ type: 'findCommit', lease }, memoryOf(lease.key)),
    }),
  };
}

/**
 * An erasure leaves its tombstone and then looks for letters. This stores its letter and then looks
 * for a tombstone. So of two that run at once, one sees the other.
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

/** What is remembered of a write that is then rolled back is found wrong by the next one. */
function inTransactions(
  transactions: Transactions,
  clock: Clock,
  memoryOf: (key: Buffer) => Memory | undefined,
): Pick<JobRecords, 'transact' | 'completeIn'> {
  return {
    transact({ lease, signal, timeoutMs, work }) {
      const limits = { signal, timeoutMs, leaseMs: lease.leaseMs };
      return transactions.run(async (lend, records) => {
        const [ledger, memory] = [new Ledger(records, clock), memoryOf(lease.key)];
        // With no connection to renew the lease on, this write's lock keeps other processes off.
        if (transactions.blocksRenewals && !(await ledger.run({ type: 'renew', lease }, memory))) {
          throw new LeaseLostError();
        }
        if (!(await ledger.run(await lend(work), memory))) throw new LeaseLostError();
      }, limits);
    },
    async completeIn(transaction, command) {
      const { key, leaseMs } = command.lease;
      const ledger = new Ledger(await transactions.join(transaction, leaseMs), clock);
      if (!(await ledger.run(command, memoryOf(key)))) throw new LeaseLostError();
    },
  };
}
