// A worker thread that runs a range of cases. fuzz.mjs starts it, and stops it if a case hangs.
import { parentPort, workerData } from 'node:worker_threads';
import { randomFor } from './random.mjs';
import { TARGETS } from './targets.mjs';

const { seed, first, end, targets, until, progress } = workerData;
const tally = Object.fromEntries(targets.map((name) => [name, { accepted: 0, refused: 0 }]));

for (let number = first; number < end && Date.now() < until; number++) {
  progress[0] = number;
  const target = targets[number % targets.length];
  let input;
  try {
    TARGETS[target](randomFor(seed, number), {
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
