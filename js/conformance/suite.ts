// The tests that every store must pass. Real consumers drive the store, on a virtual clock that
// moves only when a test advances it. The parts named `adapter` call the store's adapter directly.

import { sleep } from '../clock.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { actions } from './actions.js';
import { activity } from './activity.js';
import { atomicity } from './atomicity.js';
import { causes } from './causes.js';
import { corrections } from './corrections.js';
import { deadLetters } from './dead-letters.js';
import { deploys } from './deploys.js';
import { erasedClaims } from './erased-claims.js';
import { erasure } from './erasure.js';
import { failures } from './failures.js';
import { keyless } from './keyless.js';
import { leases } from './leases.js';
import { offloadRecords } from './offload-records.js';
import { offloads } from './offloads.js';
import { outcomes } from './outcomes.js';
import { payloads } from './payloads.js';
import { pruning } from './pruning.js';
import { queries } from './queries.js';
import { redrive } from './redrive.js';
import { revisions } from './revisions.js';
import { roundTrips } from './round-trips.js';
import { search } from './search.js';
import { createSetup, type DefineTest, type Setup, type StoreUnderTest } from './setup.js';
import { sizes } from './sizes.js';
import { status } from './status.js';
import { steps } from './steps.js';
import { times } from './times.js';
import { waiting } from './waiting.js';

const PARTS: Record<string, (test: DefineTest) => void> = {
  outcomes,
  failures,
  leases,
  steps,
  'jobs without a key': keyless,
  waiting,
  'dead letters': deadLetters,
  causes,
  redrive,
  corrections,
  deploys,
  actions,
  payloads,
  offloads,
  erasure,
  pruning,
  status,
  activity,
  search,
  'adapter, revisions': revisions,
  'adapter, atomicity': atomicity,
  'adapter, round trips': roundTrips,
  'adapter, sizes': sizes,
  'adapter, times': times,
  'adapter, erased claims': erasedClaims,
  'adapter, queries': queries,
  'adapter, offload records': offloadRecords,
};

type OpenStore = () => StoreUnderTest | Promise<StoreUnderTest>;

/** The options of `conformanceTests`. */
export interface ConformanceOptions {
  /** How long one test may take once its store is open. A slower test fails. Default 2 minutes. */
  readonly timeoutMs?: number | undefined;
}

/** One test of the conformance suite, to register with your test runner. */
export interface ConformanceTest {
  readonly name: string;
  /** Rejects if the store is at fault. Run one test at a time. */
  readonly run: () => Promise<void>;
}

export function listTests(open: OpenStore, options: ConformanceOptions = {}): ConformanceTest[] {
  if (typeof open !== 'function') {
    throw new TypeError('conformanceTests needs a function that opens an empty store.');
  }
  optionalObject(options, "conformanceTests' options", '{ timeoutMs: 10_000 }');
  const { timeoutMs = 120_000, ...rest } = options;
  refuseUnknown(rest, 'conformanceTests');
  wholeNumber(timeoutMs, 'timeoutMs', 1);

  const tests: ConformanceTest[] = [];
  for (const [part, define] of Object.entries(PARTS)) {
    define((name, body) => {
      tests.push({ name: `${part}: ${name}`, run: async () => run(body, await open(), timeoutMs) });
    });
  }
  return tests;
}

async function run(
  body: (setup: Setup) => Promise<void>,
  tested: StoreUnderTest,
  timeoutMs: number,
) {
  const end = new AbortController();
  // A faulty store can leave a test waiting for a handler that is never called.
  const deadline = sleep(timeoutMs, end).then(() => {
    throw new Error(`The test did not finish within ${timeoutMs} ms.`);
  });
  try {
    await Promise.race([deadline, (async () => body(createSetup(checked(tested), end.signal)))()]);
  } finally {
    end.abort();
    await tested?.close?.();
  }
}

function checked(tested: StoreUnderTest): StoreUnderTest {
  if (!Object(tested?.store)['~adapter']) {
    throw new TypeError('open must give { store, age, dump }, with a store from createStore().');
  }
  for (const name of ['age', 'dump'] as const) {
    if (typeof tested[name] !== 'function') throw new TypeError(`${name} must be a function.`);
  }
  return tested;
}
