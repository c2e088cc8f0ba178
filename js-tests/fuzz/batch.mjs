// A worker thread that runs a range of cases. fuzz.mjs starts it, and stops it if a case hangs.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { randomFor } from './random.mjs';
import { TARGETS } from './targets.mjs';

// The schemas have unknown keywords and formats on purpose.
process.removeAllListeners('warning');

const { seed, first, end, targets, against, until, progress } = workerData;
const release = against && createRequire(import.meta.url)(resolve(against));
const tally = Object.fromEntries(targets.map((name) => [name, { accepted: 0, refused: 0 }]));

for (let number = first; number < end && Date.now() < until; number++) {
  progress[0] = number;
  const target = targets[number % targets.length];
  let input;
  try {
    TARGETS[target](randomFor(seed, number), {
      release,
      note: (next) => {
        input = next;
      },
      count: (ok) => tally[target][ok ? 'accepted' : 'refused']++,
    });
  } catch (error) {
    const isMismatch = error.code === 'ERR_ASSERTION';
    const { message, actual, expected, stack } = error;
    const what = isMismatch
      ? { ...(!error.generatedMessage && { message }), actual, expected }
      : { stack };
    parentPort.postMessage({ finding: JSON.stringify({ number, target, ...what, input }) });
  }
}
parentPort.postMessage({ tally });
