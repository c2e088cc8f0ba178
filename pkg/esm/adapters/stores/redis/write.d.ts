import type { Change, Written } from '../../../store/adapter.js';
import { type JobRecord, type Time } from '../../../store/stored.js';
import type { Connection } from './connection.js';
import { causesOf } from './letter-indexes.js';
type Maybe<T> = {
    [Member in keyof T]?: T[Member] | undefined;
};
/** What many of a batch's changes have in common, such as "a new job of this consumer". */
type Kind = Maybe<{
    consumer: string;
    isNew: boolean;
    unlessErased: boolean;
    /** Whether it starts something new, which a Redis that is full refuses. */
    grows: boolean;
    hasJob: boolean;
    hasSubject: boolean;
    /** The job's states, if they differ. */
    from: string;
    to: string;
    dueAt: number;
    dueIn: number;
    isNoLongerDue: boolean;
    step: string;
    hasEvent: boolean;
    outcome: string;
    version: string;
    /** Where the event goes, if the change is about no job. */
    trail: string;
    /** A kind that has these is one change's own. */
    calls: (string | number | [record: string])[][];
    letter: {
        id: string;
        was: string;
        address: string;
        field: string;
    };
    forget: {
        trail: string;
        letterId?: string;
        isRemoved?: boolean;
    }[];
    leftCauses: ReturnType<typeof causesOf>;
}>;
export interface Order {
    readonly kind: Kind;
    /** Those of key, revision, job, subject, step and event that its kind has. JSON holds no tab. */
    fields: string;
}
export declare function write(redis: Connection, changes: readonly Change[]): Promise<(Promise<Written> | Written)[]>;
export declare function send(redis: Connection, all: Order[], { bytes, hashes, tombstones, needsReceipt }?: {
    bytes?: Buffer<ArrayBufferLike>[] | undefined;
    hashes?: string | undefined;
    needsReceipt?: boolean | undefined;
    tombstones?: string | undefined;
}): Promise<(Promise<Written> | Written)[]>;
export declare function callsOf({ kind }: Order): (string | number | [record: string])[][];
/** Without `after` the job leaves its indexes. If that is `before` itself, it is only checked. */
export declare function orderOfJob(before: JobRecord | undefined, after: JobRecord<Time> | undefined): Order;
export {};
