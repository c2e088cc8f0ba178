// One simulated world: real consumers and the real memory store, between a broker, a provider and an
// operator that are made up. Time and chance come from one virtual clock, so a seed replays exactly.
import { createStore, memoryAdapter, Tables, virtualClock } from '../../pkg/esm/internals.js';
import { Broker } from './broker.mjs';
import { chanceOf } from './chance.mjs';
import { Operator } from './operator.mjs';
import { Provider } from './provider.mjs';
import { findFaults } from './verdict.mjs';
import { Witness } from './witness.mjs';
import { Worker } from './worker.mjs';

export const JOBS_IN_A_WORLD = 500;
/** Virtual time. A sound world needs a small part of it. */
const LIMIT_MS = 24 * 3_600_000;

/** Worlds differ, and each leaves some faults out: one that is always there can hide another. */
function drawSettings({ pick }) {
  const leaseMs = pick([1_000, 3_000, 10_000]);
  const rate = (most) => pick([0, most / 10, most / 3, most]);
  return {
    workers: pick([1, 2, 3, 4, 4]),
    concurrency: pick([1, 4, 4, 16]),
    leaseMs,
    timeoutMs: leaseMs * pick([1, 4]),
    visibilityMs: leaseMs * pick([0.5, 1, 5]),
    retry: { maxAttempts: pick([1, 2, 4, 12]), baseMs: pick([50, 500]), maxMs: 2_000 },
    crashes: rate(0.01),
    pauses: rate(0.02),
    storeTrouble: rate(0.03),
    providerTrouble: rate(0.1),
    handlerTrouble: rate(0.1),
    lostAcknowledgements: rate(0.05),
    duplicates: rate(0.5),
    outages: pick([0, 1, 4]),
  };
}

/**
 * Resolves to counts of what `happened`, the `faults` that were found, and the `store`. `spoil` may
 * break the store first, to show that the checks notice. `isWitnessed` adds a `witness` of verdicts.
 */
export async function simulate(seed, options = {}) {
  const { jobs = JOBS_IN_A_WORLD, limitMs = LIMIT_MS, spoil, isWitnessed } = options;
  const clock = virtualClock({ seed, startsAt: Date.UTC(2030, 0) });
  const chance = chanceOf(clock);
  const tables = new Tables(clock.now);
  const store = createStore(memoryAdapter(tables), clock);
  spoil?.({ store, jobs: store['~records'] }, tables);
  const happened = { jobs };
  const world = {
    clock,
    chance,
    tables,
    settings: drawSettings(chance),
    records: store['~records'],
    store,
    jobs: new Map(),
    count: (what) => (happened[what] = (happened[what] ?? 0) + 1),
  };
  world.broker = new Broker(world);
  world.provider = new Provider(world);
  world.operator = new Operator(world);
  if (isWitnessed) world.witness = new Witness(world);

  const lastsMs = chance.pick([1_000, 20_000, 100_000]);
  publishJobs(world, jobs, lastsMs);
  planOutages(world, startWorkers(world), lastsMs);
  await clock.run(untilAllEnds(world, limitMs));
  const { settings, witness } = world;
  return { happened, faults: findFaults(world), settings, store, witness };
}

function publishJobs({ chance, settings, broker, jobs, count }, total, withinMs) {
  for (let n = 0; n < total; n++) {
    const name = `job-${n}-`;
    const kind = chance.happens(0.01) ? chance.pick(['invalid', 'terminal', 'killer']) : 'good';
    const steps = chance.pick([['mail'], ['mail'], ['charge'], ['charge', 'mail']]);
    const digest_ref = kind === 'invalid' ? 52 : 'week-52';
    const body = JSON.stringify({ schema_version: 1, job_id: name, customer_id: name, digest_ref });
    const isToBeErased = kind === 'good' && chance.happens(0.01);
    jobs.set(name, { name, kind, steps, body, isToBeErased, runs: 0, results: [] });
    const at = chance.between(0, withinMs);
    broker.publish(body, at);
    while (chance.happens(settings.duplicates)) {
      broker.publish(body, at + chance.between(0, chance.pick([0, 100, withinMs])));
      count('duplicates');
    }
  }
}

/** A crashed worker is replaced in its place in the list. */
function startWorkers(world) {
  const { clock, chance, settings } = world;
  const workers = [];
  function start(slot) {
    const restart = () => clock.setTimer(chance.between(10, 3_000), () => start(slot));
    workers[slot] = new Worker(world, restart);
  }
  for (let slot = 0; slot < settings.workers; slot++) start(slot);
  return workers;
}

function planOutages({ clock, chance, settings, provider, count }, workers, withinMs) {
  for (let n = 0; n < settings.outages; n++) {
    clock.setTimer(chance.between(0, withinMs), () => {
      const until = clock.monotonic() + chance.between(100, 6 * settings.leaseMs);
      const what = chance.pick(['provider outages', 'store outages', 'workers cut off']);
      count(what);
      if (what === 'provider outages') provider.downUntil = until;
      else if (what === 'workers cut off') chance.pick(workers).cutOffUntil = until;
      else for (const worker of workers) worker.cutOffUntil = until;
    });
  }
}

/** It stays on after the last message, for the late requests and paused workers that may follow. */
async function untilAllEnds({ clock, settings, broker, operator }, limitMs) {
  let busyAt = 0;
  while (clock.monotonic() < Math.min(limitMs, busyAt + 12 * settings.leaseMs)) {
    const hasReviewed = await operator.review();
    if (hasReviewed || broker.unsettled + operator.erasuresDue > 0) busyAt = clock.monotonic();
  }
}
