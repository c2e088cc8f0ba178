// npm run simulate -- [--jobs 1000000] [--seed 1]
// Runs worlds of a few hundred jobs each, with seeds that count up, and stops at the first fault.
import { inWords, readArguments } from '../support/long-run.mjs';
import { JOBS_IN_A_WORLD, simulate } from './world.mjs';

const { jobs, seed: firstSeed } = readArguments({ jobs: 1_000_000, seed: 1 });
const worlds = Math.ceil(jobs / JOBS_IN_A_WORLD);
const totals = {};
let seed = firstSeed;

// Thousands of consumers would each warn that their store is away.
process.removeAllListeners('warning');
process.on('exit', (code) => {
  if (code !== 0) console.log(`FAILED. To replay: npm run simulate -- --jobs 1 --seed ${seed}`);
});

for (; seed < firstSeed + worlds; seed++) {
  const { happened, faults, settings, store } = await simulate(seed);
  for (const [what, count] of Object.entries(happened)) totals[what] = (totals[what] ?? 0) + count;
  if (faults.length > 0) {
    const [{ job = '' }] = faults;
    const history = await store.history({ consumer: 'simulation', key: [job, job] });
    console.log(settings, faults);
    console.table(history?.events);
    process.exit(1);
  }
  if (totals.jobs % 100_000 === 0) console.error(`${totals.jobs} jobs`);
}
console.log(`passed, with seeds ${firstSeed} to ${seed - 1}. ${inWords(totals)}`);
