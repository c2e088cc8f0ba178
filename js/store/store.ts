// A store as its users see it.
import { type Clock, systemClock } from '../clock.js';
import { optionalFunction, optionalObject, refuseUnknown } from '../options.js';
import type { ActionOptions } from './action.js';
import type { MigrationProgress, StoreAdapter } from './adapter.js';
import { checkAdapter } from './adapter-check.js';
import type { HistoryEvent } from './audit.js';
import { type Corrected, type Correction, correct } from './correction.js';
import type { DeadLetterFilter } from './dead-letter-filter.js';
import {
  type DeadLetter,
  type DeadLetterGroup,
  discard,
  type ListOptions,
  letterHistory,
  list,
  openIds,
  show,
  summary,
} from './dead-letters.js';
import { Desk } from './desk.js';
import { type Erased, type EraseOptions, erase } from './erasure.js';
import {
  type HistoryOptions,
  history,
  type JobHistory,
  type JobSelector,
  type SubjectHistoryOptions,
  selectedKey,
  subjectHistory,
  wantsResult,
} from './history.js';
import { jobRecords } from './jobs.js';
import type { Subject } from './keys.js';
import { createOutbox, type Outbox, type OutboxOptions } from './outbox.js';
import {
  countsByStep,
  type OutcomeCounts,
  type OutcomesOptions,
  outcomesQuery,
} from './outcomes.js';
import { type Payloads, payloads } from './payloads.js';
import { type Pruned, prune, type Retention } from './pruning.js';
import { pulseWriter, readReports } from './pulses.js';
import { type RedriveOptions, type RedriveReport, redrive } from './redrive.js';
import { type Resolution, type ResolveReport, resolve, resolveAll } from './resolution.js';
import {
  type JobPageOptions,
  type SearchOptions,
  type SearchResult,
  search,
  waitingJobs,
} from './search.js';
import {
  type ConsumerHealth,
  type ConsumerStatus,
  type HealthOptions,
  healthOf,
  healthQuery,
  type StatusOptions,
  type StatusQuery,
  statusQuery,
  withActivities,
} from './status.js';
import { pruneInTurn } from './upkeep.js';

/** A store, as a consumer's `store` option takes it. Its one member is private to this package. */
export interface ConsumerStore {
  readonly '~records': unknown;
}

/** An operator's calls on dead letters, as `store.deadLetters`. */
export interface DeadLetters {
  /**
   * Counts the open dead letters by consumer, reason, path, version, type and error. The largest
   * group comes first.
   */
  summary(filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
  /**
   * Returns the ids of the open dead letters, the oldest first. Pass them as a filter's `ids` to
   * act on exactly these letters, and on none that arrive later.
   */
  ids(filter?: DeadLetterFilter): Promise<string[]>;
  /** Returns one page of dead letters, without their bodies. */
  list(options?: ListOptions): Promise<DeadLetter[]>;
  /**
   * Returns one dead letter, or undefined if there is none with this id. `body: true` adds its body
   * and its error's message and stack, which may hold personal data.
   */
  show(
    id: string,
    options?: { readonly body?: boolean | undefined },
  ): Promise<DeadLetter | undefined>;
  /**
   * Returns a dead letter's audit trail, even if it has no job key. Empty if there is no such
   * letter.
   */
  history(id: string): Promise<HistoryEvent[]>;
  /** Closes the selected open dead letters for good, and removes their bodies. Returns how many. */
  discard(filter: DeadLetterFilter, options?: ActionOptions): Promise<number>;
  /** Records whether an uncertain step took effect, and returns the step's name. */
  resolve(id: string, resolution: Resolution): Promise<string>;
  /**
   * Does what `resolve` does for each selected open letter that has an uncertain step. With `step`,
   * only steps of that name are resolved.
   */
  resolveAll(filter: DeadLetterFilter, options: Resolution & ActionOptions): Promise<ResolveReport>;
  /**
   * Sends the selected open dead letters again. Their jobs get fresh attempts, and keep their
   * finished steps.
   */
  redrive(filter: DeadLetterFilter, options: RedriveOptions): Promise<RedriveReport>;
  /**
   * Redrives one dead letter with a corrected body, and keeps both bodies. Rejects with an
   * InvalidMessageError if the body breaks the contract, and with a CorrectionError if the body
   * could not run as the same job.
   */
  correct(id: string, correction: Correction): Promise<Corrected>;
}

/** The options of `store.migrate`. */
export interface MigrateOptions {
  /**
   * Called before each part of the migration. Some parts take longer the more records there are.
   */
  readonly onProgress?: ((progress: MigrationProgress) => void) | undefined;
}

/**
 * Keeps the records of jobs, dead letters and payloads, and offers an operator's calls on them.
 * Every method rejects with a StoreError when the database fails.
 */
export interface Store extends ConsumerStore {
  /**
   * Creates or updates the tables, and returns the numbers of the migrations applied. Any number of
   * processes may call it at once.
   */
  migrate(options?: MigrateOptions): Promise<number[]>;
  /** Keeps data that is too large, or too private, to travel in a message. */
  readonly payloads: Payloads;
  /** Inspects, redrives, corrects and discards dead letters. */
  readonly deadLetters: DeadLetters;
  /**
   * Makes a transport whose messages commit with your own rows. Only `postgresStore` supports it.
   */
  outbox<Native extends object = object>(options: OutboxOptions<Native>): Outbox<Native>;
  /**
   * Returns a job's state, steps and audit trail, or undefined if the store has no record of it.
   */
  history(job: JobSelector, options?: HistoryOptions): Promise<JobHistory | undefined>;
  /**
   * Finds jobs by a subject, by the values of a key, or by a hashed key. If none of those matches,
   * it looks for the text as one identifier's value or as a message id.
   */
  search(text: string, options?: SearchOptions): Promise<SearchResult>;
  /** One page of the jobs that wait for another attempt, the soonest due first. */
  waitingJobs(consumer: string, options?: JobPageOptions): Promise<JobHistory[]>;
  /** The history of each of a subject's jobs, the oldest first. */
  subjectHistory(subject: Subject, options?: SubjectHistoryOptions): Promise<JobHistory[]>;
  /**
   * Returns the counts of each consumer. It reads every record, so use `health` for frequent
   * checks.
   */
  status(options?: StatusOptions): Promise<ConsumerStatus[]>;
  /** Like `status`, but without ended jobs and versions. It is quick enough for a dashboard. */
  health(options?: HealthOptions): Promise<ConsumerHealth[]>;
  /** Counts deliveries by outcome, for each step of a span of time, the earliest first. */
  outcomes(options?: OutcomesOptions): Promise<OutcomeCounts[]>;
  /**
   * Removes a subject's data and identifiers. Hashed job keys stay, so a redelivered message does
   * not run again. A message that was published before the erasure and is still queued does not run
   * either.
   */
  erase(subject: Subject, options?: EraseOptions): Promise<Erased>;
  /**
   * Removes expired payloads, and records that are past their retention. Nothing is pruned unless
   * you call this, or give a consumer the `prune` option.
   */
  prune(retention?: Retention): Promise<Pruned>;
}

/**
 * Makes a store from an adapter for your own kind of database. The store validates its callers'
 * arguments and applies the rules that all stores share, so the adapter only keeps records.
 * Throws a TypeError if the adapter lacks a required member.
 */
export function createStore(
  adapter: StoreAdapter,
  /** @internal The clock paces a redrive, and ends the default span of `outcomes`. */
  clock: Clock = systemClock,
): Store {
  checkAdapter(adapter);
  const jobs = jobRecords(adapter, clock);
  const desk = () => new Desk(adapter, clock);
  async function status(query: StatusQuery): Promise<ConsumerStatus[]> {
    const { activities, routesOf } = await readReports(adapter.pulses);
    const read = async (wanted: StatusQuery) =>
      withActivities(await adapter.status(wanted), activities, wanted);
    const { consumer: name } = query;
    if (name === undefined) return read(query);
    const routes = routesOf(name);
    const own = routes.size === 0 ? await read(query) : [];
    // A router has no jobs of its own.
    if (own.some(({ jobs }) => Object.values(jobs).some(Boolean))) return own;
    // A route that has left no pulse is known only by its default name, `<router>/<type>`.
    const all = await read({ ...query, consumer: undefined });
    return all.filter(
      ({ consumer }) => routes.has(consumer) || `${consumer}/`.startsWith(`${name}/`),
    );
  }

  return {
    '~records': jobs,
    ...{ '~adapter': adapter },
    ...{ '~pruneInTurn': pruneInTurn(adapter, clock), '~leavePulse': pulseWriter(adapter.pulses) },
    async migrate(options) {
      optionalObject(options, "migrate's options", '{ onProgress }');
      const { onProgress = () => {}, ...rest } = options ?? {};
      refuseUnknown(rest, 'migrate');
      optionalFunction(onProgress, 'onProgress');
      return adapter.migrate(onProgress);
    },
    payloads: payloads(adapter.payloads),
    deadLetters: {
      summary: (filter) => summary(desk(), filter),
      ids: (filter) => openIds(desk(), filter),
      list: (options) => list(desk(), options),
      show: (id, options) => show(desk(), id, options),
      history: (id) => letterHistory(desk(), id),
      discard: (filter, options) => discard(desk(), filter, options),
      resolve: (id, resolution) => resolve(desk(), id, resolution),
      resolveAll: (filter, options) => resolveAll(desk(), filter, options),
      redrive: (filter, options) => redrive(desk(), filter, options),
      correct: (id, correction) => correct(desk(), id, correction),
    },
    outbox: (options) => createOutbox({ records: adapter.outbox, jobs, clock }, options),
    history: async (job, options) => history(desk(), selectedKey(job), wantsResult(options)),
    search: (text, options) => search(desk(), text, options),
    waitingJobs: (consumer, options) => waitingJobs(desk(), consumer, options),
    subjectHistory: (subject, options) => subjectHistory(desk(), subject, options),
    status: async (options) => status(statusQuery(options)),
    health: async (options) => (await status(healthQuery(options))).map(healthOf),
    async outcomes(options) {
      const query = outcomesQuery(options, clock.now());
      return countsByStep(query, await adapter.outcomes(query));
    },
    erase: (subject, options) => erase(desk(), subject, options),
    prune: (retention) => prune(desk(), retention),
  };
}
