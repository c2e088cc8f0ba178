import type { ConsumerStore } from '../../consumer/options.js';
import { refuseUnknown } from '../../options.js';
import { Database } from './database.js';
import type { DeadLetterFilter } from './dead-letter-filter.js';
import {
  type DeadLetter,
  type DeadLetterGroup,
  type ListOptions,
  list,
  show,
  summary,
} from './dead-letter-queries.js';
import { type Driver, driverFor } from './driver.js';
import { type Erased, erase } from './erase.js';
import { history, type JobHistory, type JobSelector, subjectHistory } from './history.js';
import { jobRecords } from './job-records.js';
import { migrate } from './migrations.js';
import { type Payloads, payloads } from './payloads.js';
import { type PGliteDatabase, pgliteDriver } from './pglite-driver.js';
import { type PgPool, poolDriver } from './pool-driver.js';
import { type Pruned, prune, type Retention } from './prune.js';
import { type RedriveOptions, type RedriveReport, redrive } from './redrive.js';
import { discard, type Resolution, resolve } from './review.js';
import { type ConsumerStatus, type StatusOptions, status } from './status.js';
import type { Subject } from './subject.js';

export interface StoreOptions {
  /** The PostgreSQL schema that holds the tables. Default `queue_contract`. */
  readonly schema?: string | undefined;
  /** Set it to false behind a pooler that does not keep prepared statements. Default true. */
  readonly preparedStatements?: boolean | undefined;
}

export interface DeadLetters {
  /** Counts the open ones by consumer, reason, path and version, the largest group first. */
  summary(filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
  /** One page, the oldest first, without bodies. */
  list(options?: ListOptions): Promise<DeadLetter[]>;
  show(
    id: string,
    options?: { readonly body?: boolean | undefined },
  ): Promise<DeadLetter | undefined>;
  /** Closes open ones for good and removes their bodies. Returns how many. */
  discard(filter: DeadLetterFilter): Promise<number>;
  /** Records whether an uncertain step took effect, and returns the step's name. */
  resolve(id: string, resolution: Resolution): Promise<string>;
  /** Sends open ones again. Their jobs get fresh attempts, and keep their finished steps. */
  redrive(filter: DeadLetterFilter, options: RedriveOptions): Promise<RedriveReport>;
}

/** A method rejects with a StoreError when the database fails. */
export interface Store extends ConsumerStore {
  /** Creates or updates the tables, and returns the migrations applied. Any number may call at once. */
  migrate(): Promise<number[]>;
  readonly payloads: Payloads;
  readonly deadLetters: DeadLetters;
  history(job: JobSelector): Promise<JobHistory | undefined>;
  /** The history of each of a subject's jobs, the oldest first. */
  subjectHistory(subject: Subject): Promise<JobHistory[]>;
  /** One entry for each consumer. It reads every record, so it is no health check. */
  status(options?: StatusOptions): Promise<ConsumerStatus[]>;
  /** Removes a subject's data and identifiers. Hashed keys stay, so a redelivery sends nothing. */
  erase(subject: Subject): Promise<Erased>;
  /** Removes expired payloads, and records past their retention. Nothing else ever does. */
  prune(retention?: Retention): Promise<Pruned>;
}

/** Keeps job records in PostgreSQL. The pool or PGlite stays the caller's to close. */
export function postgresStore(client: PgPool | PGliteDatabase, options: StoreOptions = {}): Store {
  const { schema = 'queue_contract', preparedStatements = true, ...rest } = options;
  refuseUnknown(rest, 'postgresStore');
  if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new TypeError(
      'schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.',
    );
  }
  const database = new Database(driverOf(client), schema, preparedStatements);
  const { query } = database;
  return {
    '~records': jobRecords(database),
    migrate: () => migrate(database),
    payloads: payloads(query),
    deadLetters: {
      summary: summary.bind(null, query),
      list: list.bind(null, query),
      show: show.bind(null, query),
      discard: discard.bind(null, query),
      resolve: resolve.bind(null, query),
      redrive: redrive.bind(null, query),
    },
    history: history.bind(null, query),
    subjectHistory: subjectHistory.bind(null, query),
    status: status.bind(null, query),
    erase: erase.bind(null, database),
    prune: prune.bind(null, query),
  };
}

function driverOf(client: PgPool | PGliteDatabase): Driver {
  if (typeof client === 'object' && client !== null) {
    if ('waitReady' in client) return driverFor(client, pgliteDriver);
    if ('totalCount' in client) return driverFor(client, poolDriver);
  }
  throw new TypeError('postgresStore takes a pg.Pool or a PGlite, not a single client or a URL.');
}
