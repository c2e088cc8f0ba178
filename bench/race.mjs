import { Bench } from 'tinybench';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 15);
const ROUND_MS = 60;

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Holds each result, so that none can be optimised away. */
export let lastResult;

/**
 * Times `ours` and each peer over the same inputs, in short alternating rounds, so that a noisy
 * moment hits them alike. Returns our time for one input, and our median multiple of each peer.
 */
export function race(inputs, ours, peers) {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    const warmup = round === 0;
    const bench = new Bench({ time: ROUND_MS, iterations: 2, warmup, throws: true });
    for (const [name, call] of Object.entries({ ours, ...peers })) {
      bench.add(name, () => {
        for (const input of inputs) lastResult = call(input);
      });
    }
    bench.runSync();
    return (name) => bench.getTask(name).result.latency.mean;
  });
  const multiple = (peer) => median(rounds.map((time) => time(peer) / time('ours')));
  return {
    microseconds: (median(rounds.map((time) => time('ours'))) * 1000) / inputs.length,
    multiples: Object.fromEntries(Object.keys(peers).map((peer) => [peer, multiple(peer)])),
  };
}
