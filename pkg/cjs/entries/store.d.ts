import { OffloadOptions, Offload } from '../shared/offloads.js';
export { Identifiers, OffloadRecord, OffloadRecords } from '../shared/offloads.js';
import { Store, ConsumerStore } from '../shared/store.js';
export { Cause, Change, DeadLetterState, EVERY_OPEN, Expiry, Found, HistoryEvent, JobQuery, JobRecord, JobState, LetterChange, LetterContent, LetterPlaces, LetterRecord, MOST_OVERDUE_SHOWN, MessageRecord, MigrationProgress, OUTCOME_EVENTS, OutcomeTally, OutcomesQuery, Page, PayloadContent, PayloadRecords, PulseRecords, Selection, StatusQuery, StatusSheet, StepRecord, StoreAdapter, StoredGroup, Time, TrailEvent, Wanted, Written, causeOf, compact, createStore, groupsOf, isSelected, isUnfinished, jobAt, letterAt, stepAt } from '../shared/store.js';
export { StoreError } from '../shared/errors2.js';
import '../shared/transport.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';

/** What a store's author supplies for each test. */
interface StoreUnderTest {
    /** A migrated, empty store. Its dead letters' ids must count up from 1, and may have gaps. */
    readonly store: Store;
    /** Acts as if `ms` had passed, by moving the store's clock forward or every stored time back. */
    age(ms: number): unknown;
    /**
     * Every record that the database holds, as text or as bytes, for the tests of erasure and pruning
     * to search. Bytes within text are in hexadecimal. Leave out counters and lists of migrations.
     */
    dump(): readonly (string | Uint8Array)[] | Promise<readonly (string | Uint8Array)[]>;
    /** Called after the test, also when it fails. */
    close?(): unknown;
}

/** The options of `conformanceTests`. */
interface ConformanceOptions {
    /** How long one test may take once its store is open. A slower test fails. Default 2 minutes. */
    readonly timeoutMs?: number | undefined;
}
/** One test of the conformance suite, to register with your test runner. */
interface ConformanceTest {
    readonly name: string;
    /** Rejects if the store is at fault. Run one test at a time. */
    readonly run: () => Promise<void>;
}

/**
 * The tests that every store must pass, to hand to any runner. Each calls `open` for a new store.
 *
 *     for (const { name, run } of conformanceTests(open)) test(name, run);
 */
declare function conformanceTests(open: () => StoreUnderTest | Promise<StoreUnderTest>, options?: ConformanceOptions): ConformanceTest[];

/**
 * Makes an `offload` that keeps large messages in the store itself. The store's `prune` and `erase`
 * remove them.
 */
declare function storeOffload(store: ConsumerStore, options?: OffloadOptions): Offload;

export { Offload, OffloadOptions, Store, conformanceTests, storeOffload };
export type { ConformanceOptions, ConformanceTest, StoreUnderTest };
