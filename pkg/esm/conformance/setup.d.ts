import { type Clock } from '../clock.js';
import type { JobContext } from '../consumer/context.js';
import type { ConsumerOptions } from '../consumer/options.js';
import { type WeeklyDigest } from '../index.js';
import type { AuditRecord } from '../store/audit.js';
import type { JobHistory } from '../store/history.js';
import type { JobRecords } from '../store/records.js';
import type { ConsumerStore, Store } from '../store/store.js';
import type { Consumer, Delivery, Outcome } from '../transport/delivery.js';
/** What a store's author supplies for each test. */
export interface StoreUnderTest {
    /** Migrated and empty. Its dead letters' ids count up from 1, and may skip. */
    readonly store: Store;
    /** Acts as if `ms` had passed: moves the store's clock on, or every stored time back. */
    age(ms: number): unknown;
    /**
     * Every record that the database holds, as text or as bytes, for the tests of erasure and pruning
     * to search. Bytes within text are in hexadecimal. Leave out counters and lists of migrations.
     */
    dump(): readonly (string | Uint8Array)[] | Promise<readonly (string | Uint8Array)[]>;
    /** Called after the test, also when it fails. */
    close?(): unknown;
}
export type Setup = ReturnType<typeof createSetup>;
export type DefineTest = (name: string, body: (setup: Setup) => Promise<void>) => void;
export type Handler = (job: WeeklyDigest, ctx: JobContext) => unknown;
/** With the members of every status, so that a test reads one without narrowing the type first. */
export interface AnyOutcome {
    readonly status: Outcome['status'];
    readonly result: unknown;
    readonly reason: string;
    readonly delayMs: number;
    readonly deadLetterId: string;
}
export interface TestConsumer extends Pick<Consumer, 'isReady' | 'ready'> {
    process(body: unknown, delivery?: Delivery): Promise<AnyOutcome>;
    processValue(value: unknown): Promise<AnyOutcome>;
}
export declare function withConsumers<C extends Clock>(store: Store, clock: C): {
    store: Store;
    /** The consumers' clock, which is not the store's. */
    clock: C;
    audit: AuditRecord[];
    /** Each is a worker of its own, with the same name. */
    consumer: (handler?: Handler, options?: Partial<ConsumerOptions<unknown, unknown>>) => TestConsumer;
    history: (job?: string, customer?: string) => Promise<JobHistory>;
};
/** `ended` aborts when the test is over, however it went. */
export declare function createSetup(tested: StoreUnderTest, ended: AbortSignal): {
    store: Store;
    /** The consumers' clock, which is not the store's. */
    clock: import("./virtual-clock.js").VirtualClock;
    audit: AuditRecord[];
    /** Each is a worker of its own, with the same name. */
    consumer: (handler?: Handler, options?: Partial<ConsumerOptions<unknown, unknown>>) => TestConsumer;
    history: (job?: string, customer?: string) => Promise<JobHistory>;
    after: (undo: () => void) => void;
    age: (ms: number) => Promise<undefined>;
    /** Ends every backoff and lease. */
    makeDue: () => Promise<undefined>;
    /** The time by the store's clock, which a payload's expiry gives away. */
    now(): Promise<number>;
    /** The start of each record that holds `text`. */
    recordsHolding(text: string): Promise<string[]>;
    gate<Seen>(): import("./handlers.js").Gate<Seen>;
    until(condition: () => unknown): Promise<void>;
    /** The process warnings from now to the test's end, which are then not printed. */
    hearWarnings(): {
        text: string;
        code: string;
    }[];
};
type Carry = (send: () => Promise<unknown>, method: keyof JobRecords, given: unknown[]) => unknown;
/** The same store, where each of a consumer's calls passes through `carry`. */
export declare function intercepted(store: ConsumerStore, carry: Carry): ConsumerStore;
export {};
