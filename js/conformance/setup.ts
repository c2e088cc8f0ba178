// What each test is given: a store of its own, consumers on it, and control of both their clocks.
import { type Clock, sleep } from '../clock.js';
import { createConsumerOn } from '../consumer/consumer.js';
import type { JobContext } from '../consumer/context.js';
import type { ConsumerOptions } from '../consumer/options.js';
import { type WeeklyDigest, weeklyDigest } from '../index.js';
import type { StoreAdapter } from '../store/adapter.js';
import type { AuditRecord } from '../store/audit.js';
import type { JobHistory } from '../store/history.js';
import type { JobRecords } from '../store/records.js';
import type { ConsumerStore, Store } from '../store/store.js';
import type { Consumer, Delivery, Outcome } from '../transport/delivery.js';
import { adapterCalls } from './adapter-calls.js';
import { createGate } from './handlers.js';
import { virtualClock } from './virtual-clock.js';

/** What a store's author supplies for each test. */
export interface StoreUnderTest {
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

export type Setup = ReturnType<typeof createSetup>;
export type DefineTest = (name: string, body: (setup: Setup) => Promise<void>) => void;
export type DigestHandler = (job: WeeklyDigest, ctx: JobContext) => unknown;

/** An outcome with the members of every status, so that a test need not narrow the type. */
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
  '~beat'(change: number): Promise<void>;
}

/** Longer than any lease or backoff that a test ends with `makeDue`. */
const LONGEST_WAIT_MS = 900_000;

export function withConsumers<C extends Clock>(store: Store, clock: C) {
  const audit: AuditRecord[] = [];
  return {
    store,
    /** The consumers' clock, which is not the store's. */
    clock,
    audit,
    /**
     * Makes a consumer. Each one acts as a separate worker, and by default all have the same name.
     */
    consumer: (
      handler: DigestHandler = () => 'done',
      options: Partial<ConsumerOptions<unknown, unknown>> = {},
    ) =>
      createConsumerOn(clock, {
        name: 'mailer',
        contract: weeklyDigest,
        store,
        handler: (job, ctx) => handler(job as WeeklyDigest, ctx),
        onAudit: (record) => audit.push(record),
        ...options,
      }) as unknown as TestConsumer,
    history: (job = 'j1', customer = 'c1') =>
      store.history({ consumer: 'mailer', key: [customer, job] }) as Promise<JobHistory>,
  };
}

/** `ended` aborts when the test is over, whether it passed or failed. */
export function createSetup(tested: StoreUnderTest, ended: AbortSignal) {
  const { store } = tested;
  const adapter: StoreAdapter = Object(store)['~adapter'];
  const after = (undo: () => void) => ended.addEventListener('abort', () => undo());
  const age = async (ms: number) => void (await tested.age(ms));
  return {
    ...withConsumers(store, virtualClock()),
    adapter,
    direct: adapterCalls(adapter),
    after,
    age,
    /** Ends every backoff and lease. */
    makeDue: () => age(LONGEST_WAIT_MS),
    /** The time by the store's clock, worked out from a new payload's expiry. */
    async now(): Promise<number> {
      const probe = { key: crypto.randomUUID(), subject: 'clock', data: null, ttlMs: 1 };
      return (await store.payloads.put(probe)).expiresAt.getTime() - probe.ttlMs;
    },
    /** The start of each record that holds `text`. */
    async recordsHolding(text: string): Promise<string[]> {
      const forms = [text, Buffer.from(text).toString('hex')];
      return (await tested.dump())
        .map((record) => Buffer.from(record).toString())
        .filter((record) => forms.some((form) => record.includes(form)))
        .map((record) => record.slice(0, 500));
    },
    gate<Seen>() {
      const gate = createGate<Seen>();
      after(gate.open);
      return gate;
    },
    async until(condition: () => unknown): Promise<void> {
      while (!(await condition())) {
        await sleep(10);
        ended.throwIfAborted();
      }
    },
    /** Collects the process warnings until the test ends, instead of printing them. */
    hearWarnings() {
      const warnings: { text: string; code: string }[] = [];
      const { emitWarning } = process;
      process.emitWarning = (text, options) =>
        void warnings.push({ text: String(text), code: Object(options).code });
      after(() => Object.assign(process, { emitWarning }));
      return warnings;
    },
  };
}

type Interceptor = (
  send: () => Promise<unknown>,
  method: keyof JobRecords,
  given: unknown[],
) => unknown;

/** Wraps a store, so that each of a consumer's calls passes through `intercept`. */
export function intercepted(store: ConsumerStore, intercept: Interceptor): ConsumerStore {
  type Methods = Record<string, (...given: unknown[]) => Promise<unknown>>;
  const records = new Proxy(store['~records'] as Methods, {
    get: (target, method: keyof JobRecords) =>
      target[method] &&
      ((...given: unknown[]) => intercept(() => target[method](...given), method, given)),
  });
  return { '~records': records };
}
