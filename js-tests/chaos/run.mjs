// npm run chaos -- [bullmq] [rabbitmq] [sqs] [--jobs 2000] [--kills 12] [--seed 7] [--minutes 10]
// The seed fixes the messages and the faults. How the processes interleave differs on every run.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { installDependencies } from '../../scripts/dependencies.mjs';
import { BROKERS } from '../brokers/drivers/index.mjs';

const DEFAULTS = { jobs: 2000, kills: 12, seed: randomInt(1, 1_000_000), minutes: 10 };

function readArguments() {
  const options = Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [
      name,
      { type: 'string', default: `${value}` },
    ]),
  );
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !BROKERS.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not one of ${BROKERS.join(', ')}.`);
  const numbers = Object.entries(values).map(([name, text]) => {
    if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${name} must be a whole number from 1.`);
    return [name, Number(text)];
  });
  return { brokers: positionals.length ? positionals : BROKERS, ...Object.fromEntries(numbers) };
}

const inWords = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');

const { brokers, minutes, ...size } = readArguments();
installDependencies();
const { runChaos, skipChaos } = await import('./chaos.mjs');

for (const name of brokers) {
  const skip = await skipChaos(name);
  if (skip) {
    console.log(`${name}: SKIPPED, ${skip}`);
    process.exitCode = 1;
    continue;
  }
  console.error(`${name}: ${size.jobs} jobs with seed ${size.seed}, limit ${minutes} min`);
  const { happened, failures } = await runChaos(name, { ...size, limitMs: minutes * 60_000 });
  const hasFailed = Object.values(failures).some((count) => count > 0);
  if (hasFailed) process.exitCode = 1;
  const verdict = hasFailed ? 'FAILED' : 'passed';
  console.log(`${name}: ${verdict}. ${inWords(happened)}; ${inWords(failures)}`);
}
