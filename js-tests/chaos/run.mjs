// npm run chaos -- [BROKER …] [STORE …] [--jobs 20000] [--seed 7]
// The seed fixes the messages and the faults. How the processes interleave differs on every run.
import { randomInt } from 'node:crypto';
import { installDependencies } from '../../scripts/dependencies.mjs';
import { BROKERS } from '../brokers/drivers/index.mjs';
import { inWords, readArguments } from '../support/long-run.mjs';
import { STORES } from './stores/index.mjs';

const defaults = { jobs: 20_000, seed: randomInt(1, 1e6) };
const { names, jobs, seed } = readArguments(defaults, [...BROKERS, 'confluent', ...STORES]);
const orElse = (named, all) => (named.length > 0 ? named : all);
const stores = orElse(
  names.filter((name) => STORES.includes(name)),
  STORES,
);
const brokers = orElse(
  names.filter((name) => !STORES.includes(name)),
  BROKERS,
);
const runs = stores.flatMap((store) => brokers.map((broker) => [broker, store]));
installDependencies();
const { runChaos, skipChaos } = await import('./chaos.mjs');

for (const [broker, store] of runs) {
  const name = `${broker} and ${store}`;
  const skip = await skipChaos(broker, store);
  if (skip) {
    console.log(`${name}: SKIPPED, ${skip}`);
    process.exitCode = 1;
    continue;
  }
  console.error(`${name}: ${jobs} jobs with seed ${seed}`);
  const onScene = (share) => console.error(`${name}: ${Math.round(100 * share)}%`);
  const { happened, measured, failures } = await runChaos(broker, { store, seed, jobs, onScene });
  const failed = inWords(failures);
  if (failed) process.exitCode = 1;
  const verdict = failed ? `FAILED: ${failed}` : 'passed';
  console.log(`${name}: ${verdict}. ${inWords(happened)}; ${inWords(measured)}`);
}
