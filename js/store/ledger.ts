// Carries out commands with optimistic concurrency. The ledger reads what the rules need, and
// writes what they decide if the records have not changed meanwhile. Otherwise it reads the records
// again, and asks the rules again.
import { type Clock, sleep } from '../clock.js';
import { StoreError } from '../errors.js';
import type { Change, Found, Records, Wanted, Written } from './adapter.js';
import { Batches } from './batches.js';
import { type AnswerTo, type AnyCommand, decide } from './rules/decide.js';
import { type Known, NOTHING_KNOWN } from './rules/decision.js';
import { jobAt, type StepRecord, stepAt } from './stored.js';

const LONGEST_PAUSE_MS = 200;
/**
 * The pauses between tries to write a locked record. They are short, because a worker that went
 * silent before its COMMIT may keep its job locked for a long time.
 */
const PAUSES_WHILE_LOCKED_MS = [1, 2, 5, 10, 20, 40, 80, 150, LONGEST_PAUSE_MS];
/** An operator's call cannot be deferred as a delivery can, so it waits for a minute longer. */
const MORE_PAUSES_FOR_AN_OPERATOR = 300;
/** This bound is rarely reached, because in each round one of the competing writers succeeds. */
const MOST_ROUNDS = 1000;
const LARGE_BYTES = 64 * 1024;
const REVISIONS = 2 ** 31;

/** What the last command learned about a job, so that the next command needs no read. */
export interface JobMemory {
  known: Known;
}

interface LedgerOptions {
  readonly most?: number | undefined;
  readonly isShared?: boolean;
  readonly isPatient?: boolean;
}

export class Ledger {
  readonly #reads: Batches<Wanted, Found>;
  readonly #writes: Batches<Change, Written>;
  readonly #clock: Clock;
  readonly #mostPauses: number;

  constructor(
    records: Records,
    clock: Clock,
    { most = 1, isShared = false, isPatient }: LedgerOptions = {},
  ) {
    this.#clock = clock;
    this.#mostPauses =
      PAUSES_WHILE_LOCKED_MS.length + (isPatient ? MORE_PAUSES_FOR_AN_OPERATOR : 0);
    this.#reads = new Batches({ most, send: (wanted) => records.read(wanted, isShared) });
    this.#writes = new Batches({
      most,
      send: (changes) => records.write(changes, isShared),
      namesOf,
      isLarge: (change) => sizeOf(change) > LARGE_BYTES,
    });
  }

  async read(wanted: Wanted): Promise<Known> {
    const found = await this.#reads.send(wanted);
    const steps = wanted.steps ? new Map(found.steps?.map((step) => [step.name, step])) : undefined;
    return { ...found, wanted, steps };
  }

  async run<Command extends AnyCommand>(
    command: Command,
    memory: JobMemory = { known: NOTHING_KNOWN },
  ): Promise<AnswerTo<Command>> {
    let { known } = memory;
    for (let round = 0, pauses = 0; round < MOST_ROUNDS; round++) {
      const decision = decide(known, command);
      if ('needs' in decision) {
        known = await this.read({ ...known.wanted, ...decision.needs });
        continue;
      }
      const { answer, change } = decision;
      if (change) {
        let now: Written;
        try {
          now = await this.#writes.send(withNewRevisions(change));
        } catch (error) {
          // The write may have been made all the same, so the next command must read again.
          memory.known = NOTHING_KNOWN;
          throw error;
        }
        if (now !== undefined) {
          memory.known = remembered(known, change, now);
          return answer;
        }
      } else if (known.now !== undefined) {
        memory.known = remembered(known);
        return answer;
      }
      known = await this.read({ ...known.wanted, ...decision.ifRefused });
      if (!change || !isUnchanged(change, known)) continue;
      if (decision.ifLocked !== undefined) return decision.ifLocked;
      if (pauses === this.#mostPauses) break;
      await sleep(PAUSES_WHILE_LOCKED_MS[pauses++] ?? LONGEST_PAUSE_MS, { clock: this.#clock });
    }
    throw new StoreError('Another transaction holds the record.', { code: 'RECORD_LOCKED' });
  }
}

function namesOf({ job, letter }: Change): string[] {
  const key = (job?.before ?? job?.after)?.key;
  const names = key === undefined ? [] : [key];
  const hash = (letter?.before ?? letter?.after)?.hash;
  return hash === undefined ? names : [...names, `letter ${hash}`];
}

/**
 * A revision is random. A counter could reach the same number again in a job that was pruned and
 * has run a second time.
 */
function withNewRevisions(change: Change): Change {
  const revision = (1 + Math.random() * (REVISIONS - 1)) | 0;
  if (change.job?.after) change.job.after.revision = revision;
  if (change.letter?.after) change.letter.after.revision = revision;
  return change;
}

/**
 * Whether a refused change's records still have the revisions that it expected. If so, the change
 * must have been refused because one of them was locked.
 */
function isUnchanged({ job, letter }: Change, known: Known): boolean {
  const found = known.letters?.find(({ id }) => id === letter?.before?.id);
  return (
    (!job || (job.before !== undefined && job.before.revision === known.job?.revision)) &&
    (!letter || (letter.before !== undefined && letter.before.revision === found?.revision))
  );
}

/**
 * Only the job and its steps are remembered, since the job's revision shows if they are out of
 * date.
 */
function remembered(known: Known, change?: Change, now = 0): Known {
  const after = change?.job?.after;
  const job = after ? jobAt(after, now) : known.job;
  if (!job) return NOTHING_KNOWN;
  // The map is changed in place, or a job with many steps would copy it for each step. That is
  // safe: a command that holds the map with an earlier revision will have its write refused.
  const steps = (known.job ? known.steps : new Map()) as Map<string, StepRecord> | undefined;
  if (change?.step) steps?.set(change.step.name, stepAt(change.step, now));
  return { wanted: { key: job.key, steps: steps !== undefined }, job, steps };
}

function sizeOf({ job, step, letter }: Change): number {
  const large =
    letter?.content?.body ?? letter?.correctedBody ?? step?.result ?? job?.after?.result;
  return large?.length ?? 0;
}
