import { type Clock } from '../clock.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
import { type DeadLetter, type DeadLetterGroup, type DeadLetterRecords, type ListOptions, type Resolution } from './dead-letters.js';
import { type JobHistory, type JobSelector, type StoredHistory } from './history.js';
import { type Subject } from './keys.js';
import { type Outbox, type OutboxOptions } from './outbox.js';
import { type PayloadRecords, type Payloads } from './payloads.js';
import type { JobRecords, OutboxRecords } from './records.js';
import { type RedriveOptions, type RedriveReport } from './redrive.js';
import { type EraseCommand, type Erased, type PruneCommand, type Pruned, type Retention } from './removal.js';
import { type ConsumerStatus, type StatusOptions, type StatusQuery } from './status.js';
/** What `postgresStore` and `memoryStore` return. How a consumer talks to it is private. */
export interface ConsumerStore {
    readonly '~records': unknown;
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
    /** A transport that commits with the caller's own rows. Only `postgresStore` has one. */
    outbox<Native extends object = object>(options: OutboxOptions<Native>): Outbox<Native>;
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
/** One kind of database. What it is given has been checked, and it keeps its own time. */
export interface StoreAdapter {
    readonly jobs: JobRecords;
    readonly deadLetters: DeadLetterRecords;
    readonly payloads: PayloadRecords;
    /** Only a store in the user's own database has one. */
    readonly outbox?: OutboxRecords;
    migrate(): Promise<number[]>;
    history(key: Buffer): Promise<StoredHistory | undefined>;
    subjectHistory(subjectHash: Buffer): Promise<StoredHistory[]>;
    status(query: StatusQuery): Promise<ConsumerStatus[]>;
    erase(command: EraseCommand): Promise<Erased>;
    prune(command: PruneCommand): Promise<Pruned>;
}
/** `clock` times a redrive's sends. */
export declare function createStore(adapter: StoreAdapter, clock?: Clock): Store;
