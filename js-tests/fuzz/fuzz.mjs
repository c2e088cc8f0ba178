import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

export const TARGET_NAMES = ['decoding', 'encoding', 'patterns', 'formats', 'schemas'];

/** Each batch has a new instance of the module, so a case depends on no more cases than these. */
const BATCH = 20_000;
const HANG_MS = 120_000;

/**
 * Runs the cases from `first` up to `end`, or until the time `until`. A finding is a line of JSON,
 * and the run carries on after it. Yields the totals after each batch. `against` is the folder of
 * an earlier release to compare with.
 */
export async function* fuzz({
  seed,
  targets,
  against,
  first = 0,
  end,
  until = Infinity,
  onFinding,
}) {
  const tally = Object.fromEntries(targets.map((name) => [name, { accepted: 0, refused: 0 }]));
  const progress = new Float64Array(new SharedArrayBuffer(8));
  for (let next = first; next < end && Date.now() < until; next = progress[0] + 1) {
    progress[0] = next;
    const batchEnd = Math.min(end, next - (next % BATCH) + BATCH);
    const workerData = { seed, first: next, end: batchEnd, targets, against, until, progress };
    const worker = new Worker(new URL('batch.mjs', import.meta.url), { workerData });
    worker.on('message', ({ finding, tally: more = {} }) => {
      if (finding) onFinding(finding);
      for (const [name, { accepted, refused }] of Object.entries(more)) {
        tally[name].accepted += accepted;
        tally[name].refused += refused;
      }
    });
    let lastSeen;
    const watchdog = setInterval(() => {
      if (progress[0] === lastSeen) {
        onFinding(JSON.stringify({ number: lastSeen, message: 'the case hangs' }));
        worker.terminate();
      }
      lastSeen = progress[0];
    }, HANG_MS);
    await once(worker, 'exit').finally(() => clearInterval(watchdog));
    yield { cases: progress[0] + 1 - first, tally };
  }
}
