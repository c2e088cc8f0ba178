import type { ConsumerStore } from '../consumer/options.js';
import type { DeadLetterFilter } from './dead-letter-filter.js';
import { type DeadLetter, type DeadLetterGroup, type ListOptions } from './dead-letter-queries.js';
import { type Erased } from './erase.js';
import { type JobHistory, type JobSelector } from './history.js';
import { type Payloads } from './payloads.js';
import { type PGliteDatabase } from './pglite-driver.js';
import { type PgPool } from './pool-driver.js';
import { type Pruned, type Retention } from './prune.js';
import { type RedriveOptions, type RedriveReport } from './redrive.js';
import { type Resolution } from './review.js';
import { type ConsumerStatus, type StatusOptions } from './status.js';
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
    show(id: string, options?: {
        readonly body?: boolean | undefined;
    }): Promise<DeadLetter | undefined>;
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
export declare function postgresStore(client: PgPool | PGliteDatabase, options?: StoreOptions): Store;
