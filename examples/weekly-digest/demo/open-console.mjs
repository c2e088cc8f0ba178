import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { serveConsole } from 'queue-contract/console';
import { LEFT_OUT, runNight } from './night.mjs';

const THINGS_TO_TRY = `
  - The mail provider was down for two hours. Redrive what failed then, and no other cause.
  - Three mails may or may not have left as it came back. Resolve them.
  - Find out why ${LEFT_OUT} got nothing.
  - Correct the newest dead letter.`;

/** Serves the console until the demo is interrupted. The workers go on, so a redrive is delivered. */
export async function showInConsole(system, goodId) {
  const { store, transport, read, inject } = system;
  console.log('\nThe next week, 120 digests go out overnight.');
  await runNight(system);
  // One more dead letter, which only needs two quotation marks removed.
  const good = JSON.parse(await read(goodId));
  await inject(JSON.stringify({ ...good, job_id: `${good.job_id}-again`, schema_version: '1' }));
  // The workers' last sign of life was dated back with the night.
  while ((await store.health())[0].activity.condition === 'absent') await sleep(100);

  const consumers = { 'digest-mailer': { transport, contract: weeklyDigest } };
  const { url, close } = await serveConsole({ store, consumers });
  // The listeners stay: npm passes on the terminal's interrupt, so it arrives twice.
  const interrupted = new Promise((resolve) =>
    process.on('SIGINT', resolve).on('SIGTERM', resolve),
  );
  console.log(`${THINGS_TO_TRY}\n\nOpen ${url}\nPress Ctrl+C to stop.`);
  await interrupted;
  await close();
}
