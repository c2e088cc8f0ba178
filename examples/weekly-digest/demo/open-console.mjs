import { weeklyDigest } from 'queue-contract';
import { serveConsole } from 'queue-contract/console';

/** Serves the console until the demo is interrupted. The workers go on, so a redrive is delivered. */
export async function showInConsole({ store, transport, read, inject }, goodId) {
  // One more dead letter, which only needs two quotation marks removed.
  const good = JSON.parse(await read(goodId));
  await inject(JSON.stringify({ ...good, job_id: `${good.job_id}-again`, schema_version: '1' }));

  const consumers = { 'digest-mailer': { transport, contract: weeklyDigest } };
  const { url, close } = await serveConsole({ store, consumers });
  // The listeners stay: npm passes on the terminal's interrupt, so it arrives twice.
  const interrupted = new Promise((resolve) =>
    process.on('SIGINT', resolve).on('SIGTERM', resolve),
  );
  console.log(`\nOpen ${url}\nFind customer_0043, or correct dead letter 4. Press Ctrl+C to stop.`);
  await interrupted;
  await close();
}
