// A store as its users see it.
import { type Clock, systemClock } from '../clock.js';
import { optionalFunction, optionalObject, refuseUnknown } from '../options.js';
import type { ActionOptions } from './action.js';
import type { MigrationProgress, StoreAdapter } from './adapter.js';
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
import { activities, pulseWriter } from './pulses.js';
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

/** Any store, as a consumer takes it. How the two talk is private. */
export interface ConsumerStore {
  readonly '~records': unknown;
}

export interface DeadLetters {
  /** Counts the open ones by consumer, reason, path, version, type and error, the largest group first. */
  summary(filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
  /** The ids of the open ones, the oldest first. Act on them to touch exactly what was counted. */
  ids(filter?: DeadLetterFilter): Promise<string[]>;
  /** One page, without bodies. */
  list(options?: ListOptions): Promise<DeadLetter[]>;
  show(
    id: string,
    options?: { readonly body?: boolean | undefined },
  ): Promise<DeadLetter | undefined>;
  /** What happened to one, also if it has no job key. Empty if there is no such letter. */
  history(id: string): Promise<HistoryEvent[]>;
  /** Closes open ones for good and removes their bodies. Returns how many. */
  discard(filter: DeadLetterFilter, options?: ActionOptions): Promise<number>;
  /** Records whether an uncertain step took effect, and returns the step's name. */
  resolve(id: string, resolution: Resolution): Promise<string>;
  /** The same for each open one that has an uncertain step, or has the step that is named. */
  resolveAll(filter: DeadLetterFilter, options: Resolution & ActionOptions): Promise<ResolveReport>;
  /** Sends open ones again. Their jobs get fresh attempts, and keep their finished steps. */
  redrive(filter: DeadLetterFilter, options: RedriveOptions): Promise<RedriveReport>;
  /**
   * Redrives one with another body, and keeps both. Rejects with an InvalidMessageError if the body
   * breaks the contract, and with a CorrectionError if it could not run as the same job.
   */
  correct(id: string, correction: Correction): Promise<Corrected>;
}

export interface MigrateOptions {
  /** Called before each part of the work, some of which take longer the more records there are. */
  readonly onProgress?: ((progress: MigrationProgress) => void) | undefined;
}

/** A method rejects with a StoreError when the database fails. */
export interface Store extends ConsumerStore {
  /** Creates or updates the tables, and returns the migrations applied. Any number may call at once. */
  migrate(options?: MigrateOptions): Promise<number[]>;
  readonly payloads: Payloads;
  readonly deadLetters: DeadLetters;
  /** A transport that commits with the caller's own rows. Only `postgresStore` has one. */
  outbox<Native extends object = object>(options: OutboxOptions<Native>): Outbox<Native>;
  history(job: JobSelector, options?: HistoryOptions): Promise<JobHistory | undefined>;
  /** Finds jobs by a subject, the values of a key, a hashed key, or else one value or a message id. */
  search(text: string, options?: SearchOptions): Promise<SearchResult>;
  /** One page of the jobs that wait for another attempt, the soonest due first. */
  waitingJobs(consumer: string, options?: JobPageOptions): Promise<JobHistory[]>;
  /** The history of each of a subject's jobs, the oldest first. */
  subjectHistory(subject: Subject, options?: SubjectHistoryOptions): Promise<JobHistory[]>;
  /** One entry for each consumer. It reads every record, so it is no health check. */
  status(options?: StatusOptions): Promise<ConsumerStatus[]>;
  /** The same without ended jobs and versions, and so quick enough for a dashboard. */
  health(options?: HealthOptions): Promise<ConsumerHealth[]>;
  /** Counts deliveries by outcome, for each step of a span of time, the earliest first. */
  outcomes(options?: OutcomesOptions): Promise<OutcomeCounts[]>;
  /**
   * Removes a subject's data and identifiers. Hashed keys stay, so a redelivery sends nothing, and
   * a message that was published earlier and is still queued runs nothing.
   */
  erase(subject: Subject, options?: EraseOptions): Promise<Erased>;
  /** Removes expired payloads, and records past their retention. Nothing else ever does. */
  prune(retention?: Retention): Promise<Pruned>;
}

/** Makes a store of your own database. It checks what callers pass, and holds the shared rules. */
export function createStore(
  adapter: StoreAdapter,
  /** @internal It paces a redrive, and ends the default span of `outcomes`. */
  clock: Clock = systemClock,
): Store {
  const jobs = jobRecords(adapter, clock);
  const desk = () => new Desk(adapter, clock);
  async function status(query: StatusQuery): Promise<ConsumerStatus[]> {
    const statuses = await adapter.status(query);
    return withActivities(statuses, await activities(adapter.pulses), query);
  }

  return {
    '~records': jobs,
    ...{ '~offloads': adapter.offloads },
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
