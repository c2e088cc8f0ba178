// npm run chaos:order -- [kafka] [confluent] [pubsub] [--jobs 20000] [--rounds 12]
import { installDependencies } from '../../scripts/dependencies.mjs';
import { inWords, readArguments } from '../support/long-run.mjs';

const BROKERS = ['kafka', 'confluent', 'pubsub'];
const { names, ...size } = readArguments({ jobs: 20_000, rounds: 12 }, BROKERS);
installDependencies();
const { runKeyOrder } = await import('./key-order.mjs');

for (const name of names.length > 0 ? names : BROKERS) {
  const { happened, failures } = await runKeyOrder(name, size);
  const hasFailed = Object.values(failures).some(Boolean);
  if (hasFailed) process.exitCode = 1;
  console.log(
    `${name}: ${hasFailed ? `FAILED: ${inWords(failures)}` : 'passed'}. ${inWords(happened)}`,
  );
}
