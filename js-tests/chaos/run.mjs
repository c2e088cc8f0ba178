// npm run chaos -- [bullmq] [rabbitmq] [sqs] [--jobs 20000] [--seed 7]
// The seed fixes the messages and the faults. How the processes interleave differs on every run.
import { randomInt } from 'node:crypto';
import { installDependencies } from '../../scripts/dependencies.mjs';
import { BROKERS } from '../brokers/drivers/index.mjs';
import { inWords, readArguments } from '../support/long-run.mjs';

const { names, jobs, seed } = readArguments({ jobs: 20_000, seed: randomInt(1, 1e6) }, BROKERS);
installDependencies();
const { runChaos, skipChaos } = await import('./chaos.mjs');

for (const name of names) {
  const skip = await skipChaos(name);
  if (skip) {
    console.log(`${name}: SKIPPED, ${skip}`);
    process.exitCode = 1;
    continue;
  }
  console.error(`${name}: ${jobs} jobs with seed ${seed}`);
  const onScene = (share) => console.error(`${name}: ${Math.round(100 * share)}%`);
  const { happened, measured, failures } = await runChaos(name, { seed, jobs, onScene });
  const failed = inWords(failures);
  if (failed) process.exitCode = 1;
  const verdict = failed ? `FAILED: ${failed}` : 'passed';
  console.log(`${name}: ${verdict}. ${inWords(happened)}; ${inWords(measured)}`);
}
